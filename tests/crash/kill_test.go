package crash_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/tests/internal/process"
	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

var killRounds = flag.Int("kill-rounds", 4, "how many times to kill each broker under load")

const killWriters = 8

// TestKillLosesNothingAcknowledged kills a real broker while idempotent
// producers write to it. They keep retrying across each restart, so every
// message must end up stored once, in order, where the broker said it was.
func TestKillLosesNothingAcknowledged(t *testing.T) {
	for _, fsync := range []string{"--fsync=true", "--fsync=false"} {
		t.Run(fsync, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute+time.Duration(*killRounds)*5*time.Second)
			defer cancel()
			broker := servers.StartRivulet(t, fsync)
			process.Run(t, broker.Command("maprcli", "stream", "create", "-path", "/s", "-defaultpartitions", "3"))
			config := client.Config{Brokers: []string{broker.Addr}}

			load := startKillLoad(ctx, t, config)
			random := rand.New(rand.NewPCG(1, 2))
			for range *killRounds {
				// Some acknowledgements are the previous broker's.
				for range len(load.progress) + 500 + random.IntN(3000) {
					select {
					case <-load.progress:
					case <-ctx.Done():
						t.Fatal("the writers are stuck")
					}
				}
				broker.Kill()
				broker.Restart(t)
			}
			load.stop()
			broker.Kill()
			broker.Restart(t)
			load.verify(ctx, t, config)
		})
	}
}

type killLoad struct {
	progress chan struct{}
	stop     func()
	// acknowledged lists each writer's positions, in the order it wrote.
	acknowledged [killWriters][]client.Position
}

func killValue(writer, sequence int) string {
	return fmt.Sprintf("%d/%d/%s", writer, sequence, strings.Repeat("x", sequence*37%2000))
}

func startKillLoad(ctx context.Context, t *testing.T, config client.Config) *killLoad {
	options, err := config.KafkaOptions()
	if err != nil {
		t.Fatal(err)
	}
	// A broker that forgot a producer's sequence must fail the test, not be forgiven.
	options = append(options, kgo.StopProducerOnDataLossDetected(), kgo.AllowAutoTopicCreation(), kgo.ProducerLinger(0), kgo.MaxBufferedRecords(50),
		kgo.MetadataMinAge(10*time.Millisecond), kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }))
	writing, stopWriting := context.WithCancel(ctx)
	var writers sync.WaitGroup
	load := &killLoad{progress: make(chan struct{}, 4096)}
	load.stop = func() { stopWriting(); writers.Wait() }
	t.Cleanup(load.stop)
	for writer := range killWriters {
		kafka, err := kgo.NewClient(options...)
		if err != nil {
			t.Fatal(err)
		}
		acknowledge := func(record *kgo.Record, err error) {
			if err != nil {
				if ctx.Err() == nil {
					t.Errorf("writer %d: %v", writer, err)
				}
				return
			}
			load.acknowledged[writer] = append(load.acknowledged[writer], client.Position{Topic: record.Topic, Partition: record.Partition, Offset: record.Offset})
			select {
			case load.progress <- struct{}{}:
			default:
			}
		}
		writers.Go(func() {
			defer kafka.Close()
			for sequence := 0; writing.Err() == nil; sequence++ {
				kafka.Produce(ctx, &kgo.Record{Topic: "/s:t", Key: []byte{byte(writer)}, Value: []byte(killValue(writer, sequence))}, acknowledge)
			}
			if err := kafka.Flush(ctx); err != nil {
				t.Errorf("writer %d: %v", writer, err)
			}
		})
	}
	return load
}

func (l *killLoad) verify(ctx context.Context, t *testing.T, config client.Config) {
	consumer, err := client.NewConsumer(ctx, config, client.Subscription{Topics: []string{"/s:t"}, UntilEnd: true})
	if err != nil {
		t.Fatal(err)
	}
	defer consumer.Close()
	var read [killWriters]int
	for record, err := range consumer.Records(ctx) {
		if err != nil {
			t.Fatal(err)
		}
		writer := int(record.Key[0])
		sequence := read[writer]
		read[writer]++
		if sequence >= len(l.acknowledged[writer]) || string(record.Value) != killValue(writer, sequence) || record.Position() != l.acknowledged[writer][sequence] {
			t.Fatalf("%v holds %.20q, which is not writer %d's message %d where it was acknowledged", record.Position(), record.Value, writer, sequence)
		}
	}
	total := 0
	for writer, positions := range l.acknowledged {
		if total += len(positions); read[writer] != len(positions) {
			t.Errorf("writer %d had %d messages acknowledged, and %d are there", writer, len(positions), read[writer])
		}
	}
	t.Logf("%d messages survived %d kills", total, *killRounds+1)
}
