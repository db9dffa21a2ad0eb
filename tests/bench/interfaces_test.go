package bench

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/tests/internal/process"
	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

func lines(count, size int) []byte {
	var text []byte
	for i := range count {
		text = append(append(text, valueAt(i, size)...), '\n')
	}
	return text
}

// BenchmarkInterfaces measures what the Go client and the commands cost beyond bare franz-go.
func BenchmarkInterfaces(b *testing.B) {
	// A broker in memory that keeps only the latest topic adds the least noise of its own.
	r := servers.StartRivulet(b, rivuletFlag(memory))
	config := client.Config{Brokers: []string{r.Addr}, URL: r.URL}
	admin, err := client.NewAdmin(config)
	check(b, err)
	defer admin.Close()
	check(b, admin.CreateStream(b.Context(), "/s", stream.Options{Compression: stream.CompressionOff}))
	bare := func(options ...kgo.Opt) *kgo.Client {
		c, err := kgo.NewClient(append(options, kgo.SeedBrokers(r.Addr), kgo.AllowAutoTopicCreation(), kgo.ProducerBatchCompression(kgo.NoCompression()))...)
		check(b, err)
		return c
	}

	printLimitsHeading()
	for _, size := range []int{100, 1000} {
		count, topic := 200_000_000/size, ""
		input := filepath.Join(b.TempDir(), "lines")
		check(b, os.WriteFile(input, lines(count, size), 0o600))
		fresh := func() string {
			if _, name := stream.Split(topic); name != "" {
				check(b, admin.DeleteTopic(b.Context(), "/s", name))
			}
			topic = "/s:" + rand.Text()
			return topic
		}
		report := func(verb string, medians []float64) {
			for i, name := range []string{"The Go client", "`rivulet " + verb + "`"} {
				printAgainstLimit(fmt.Sprintf("%s, time to %s %d B messages against bare franz-go", name, verb, size), medians[i+1]/medians[0], 1.15, "x")
			}
		}
		report("produce", typical(21, func() {
			c := bare()
			defer c.Close()
			check(b, publish(b.Context(), c, fresh(), count, size))
		}, func() {
			producer, err := client.NewProducer(config)
			check(b, err)
			fresh()
			for i := 0; i < count && err == nil; i++ {
				err = producer.Queue(b.Context(), client.Message{Topic: topic, Value: valueAt(i, size)})
			}
			check(b, errors.Join(err, producer.Close()))
		}, func() {
			command := r.Command("rivulet", "produce", fresh())
			file, err := os.Open(input)
			check(b, err)
			defer file.Close()
			command.Stdin = file
			process.Run(b, command)
		}))
		report("consume", typical(21, func() {
			c := bare(kgo.ConsumeTopics(topic))
			defer c.Close()
			check(b, consume(b.Context(), c, count))
		}, func() {
			consumer, err := client.NewConsumer(b.Context(), config, client.Subscription{Topics: []string{topic}})
			check(b, err)
			for i := 0; i < count && err == nil; i++ {
				_, err = consumer.Next(b.Context())
			}
			check(b, errors.Join(err, consumer.Close()))
		}, func() {
			check(b, r.Command("rivulet", "consume", topic, "--from-beginning", "--until-end").Run())
		}))
	}
}
