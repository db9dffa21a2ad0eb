package brokertest_test

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
)

// BenchmarkFreshBroker times the ways to give a test a broker of its own, when
// the one before it holds 100 MB. x-empty is the ratio to starting an empty
// broker, measured in the same loop. Closing and seeding are not counted.
func BenchmarkFreshBroker(b *testing.B) {
	for _, where := range []string{"memory", "disk"} {
		config := func() broker.Config {
			config := broker.Config{Kafka: []broker.Listener{{}}, HTTP: ":0"}
			if where == "disk" {
				config.Dir = b.TempDir()
			}
			return config
		}
		for _, batchKB := range []int{1000, 10} {
			b.Run(fmt.Sprintf("%s/%dKB-batches", where, batchKB), func(b *testing.B) {
				full := brokertest.New(b, brokertest.OnDisk(config().Dir))
				seed(b, full, batchKB)
				full.Save("full")
				against := func(name string, prepare func(), run func(broker.Config) *broker.Broker) {
					b.Run(name, func(b *testing.B) {
						var empty, measured time.Duration
						for b.Loop() {
							empty += timed(b, config(), func(config broker.Config) *broker.Broker {
								started, err := broker.Start(config)
								ok(b, err)
								return started
							})
							prepare()
							measured += timed(b, config(), run)
						}
						b.ReportMetric(float64(measured.Nanoseconds())/float64(b.N), "ns/op")
						b.ReportMetric(float64(measured)/float64(empty), "x-empty")
					})
				}
				fork := func(config broker.Config) *broker.Broker {
					forked, err := full.Broker.Fork(config)
					ok(b, err)
					return forked
				}
				against("fork", func() {}, fork)
				against("restore", func() {}, func(broker.Config) *broker.Broker { full.Restore("full"); return nil })
				against("reset", func() { full.Restore("full") }, func(broker.Config) *broker.Broker { full.Reset(); return nil })
			})
		}
	}
}

func timed(b *testing.B, config broker.Config, run func(broker.Config) *broker.Broker) time.Duration {
	begun := time.Now()
	started := run(config)
	took := time.Since(begun)
	if started != nil {
		ok(b, started.Close())
	}
	return took
}

// seed publishes 100 MB that cannot be compressed, to 16 topics.
func seed(b *testing.B, full *brokertest.Broker, batchKB int) {
	messages := make([]client.Message, batchKB)
	for i := range messages {
		messages[i].Value = make([]byte, 1000)
		rand.Read(messages[i].Value)
	}
	for n := range 100_000 / batchKB {
		for i := range messages {
			messages[i].Topic = fmt.Sprint("t", n%16)
		}
		_, err := full.Producer().SendAll(b.Context(), messages...)
		ok(b, err)
	}
}
