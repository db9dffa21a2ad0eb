package client_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

func check(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}

// ownCleanups runs a test's cleanups when asked, so that they are timed.
type ownCleanups struct {
	testing.TB
	cleanups []func()
}

func (o *ownCleanups) Cleanup(f func()) { o.cleanups = append(o.cleanups, f) }

func (o *ownCleanups) run() {
	for i := len(o.cleanups) - 1; i >= 0; i-- {
		o.cleanups[i]()
	}
}

func BenchmarkWholeTest(b *testing.B) {
	values := make([]string, 100)
	for i := range values {
		values[i] = "message " + strconv.Itoa(i)
	}
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		test := &ownCleanups{TB: b}
		rivulet := brokertest.New(test)
		rivulet.CreateStream("/s", stream.Options{})
		rivulet.Publish("/s:t", values...)
		consumer := rivulet.Consumer(member("/s:t"))
		for range values {
			_, err := consumer.Next(b.Context())
			check(b, err)
		}
		check(b, consumer.Commit(b.Context()))
		test.run()
		times = append(times, time.Since(began))
	}
	b.ReportMetric(median(times), "median-ns")
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

// BenchmarkBulk moves the same messages with this client and with bare
// franz-go in turn, with one codec, and reports the ratio of their median times.
func BenchmarkBulk(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size, "B"), func(b *testing.B) {
			count, ctx := 20_000_000/size, b.Context()
			text := make([]byte, count*size)
			for i := range text {
				text[i] = 'a' + rand.N[byte](16)
			}
			jobs := []func(*brokertest.Broker){
				func(rivulet *brokertest.Broker) {
					producer := rivulet.Producer()
					for i := range count {
						check(b, producer.Queue(ctx, client.Message{Topic: "t", Value: text[i*size:][:size]}))
					}
					check(b, producer.Flush(ctx))
				},
				func(rivulet *brokertest.Broker) {
					consumer := rivulet.Consumer(reading("t"))
					for range count {
						_, err := consumer.Next(ctx)
						check(b, err)
					}
				},
				func(rivulet *brokertest.Broker) {
					kafka := rivulet.Kafka(kgo.AllowAutoTopicCreation(), kgo.ProducerBatchCompression(kgo.Lz4Compression()))
					var failure error
					done := func(_ *kgo.Record, err error) { failure = cmp.Or(failure, err) }
					for i := range count {
						kafka.Produce(ctx, &kgo.Record{Topic: "t", Value: text[i*size:][:size]}, done)
					}
					check(b, kafka.Flush(ctx))
					check(b, failure)
				},
				func(rivulet *brokertest.Broker) {
					kafka := rivulet.Kafka(kgo.ConsumeTopics("t"))
					for read := 0; read < count; {
						fetches := kafka.PollFetches(ctx)
						check(b, fetches.Err())
						fetches.EachRecord(func(*kgo.Record) { read++ })
					}
				},
			}
			var times [4][]time.Duration
			for b.Loop() {
				for first := 0; first < len(jobs); first += 2 {
					test := &ownCleanups{TB: b}
					rivulet := brokertest.New(test)
					for job := first; job < first+2; job++ {
						runtime.GC()
						began := time.Now()
						jobs[job](rivulet)
						times[job] = append(times[job], time.Since(began))
					}
					test.run()
				}
			}
			b.ReportMetric(median(times[0])/median(times[2]), "produce/bare")
			b.ReportMetric(median(times[1])/median(times[3]), "consume/bare")
		})
	}
}

// BenchmarkRefusal times a publish to a stream that was deleted under the producer.
func BenchmarkRefusal(b *testing.B) {
	rivulet := brokertest.New(b, func(config *broker.Config) { config.Logger = nil })
	for b.Loop() {
		b.StopTimer()
		rivulet.CreateStream("/s", stream.Options{})
		rivulet.Publish("/s:t", "")
		check(b, rivulet.Admin().DeleteStream(b.Context(), "/s"))
		b.StartTimer()
		if _, err := rivulet.Producer().Send(b.Context(), client.Message{Topic: "/s:t"}); !errors.Is(err, stream.ErrStreamNotFound) {
			b.Fatal(err)
		}
	}
}

// BenchmarkNewTopic times a first publish until a waiting group has read it.
func BenchmarkNewTopic(b *testing.B) {
	rivulet := brokertest.New(b)
	consumer := rivulet.Consumer(client.Subscription{Patterns: []string{"t.*"}, Group: "g"})
	for i := 0; b.Loop(); i++ {
		rivulet.Publish("t"+strconv.Itoa(i), "")
		_, err := consumer.Next(b.Context())
		check(b, err)
	}
}
