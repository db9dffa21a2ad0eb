package orders_test

import (
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
)

func TestOrdersExpireAfterAWeek(t *testing.T) {
	b := brokertest.New(t)
	b.Maprcli("stream create -path /shop -ttl 604800")
	b.Publish("/shop:orders", "old")

	b.Advance(6 * brokertest.Day)
	b.Publish("/shop:orders", "recent")
	b.Advance(2 * brokertest.Day)

	expect(t, b.Values("/shop:orders"), "recent")
}

func TestAnIdempotentProducerSurvivesADroppedReply(t *testing.T) {
	b := brokertest.New(t)
	dropped := b.AddFault(brokertest.Fault{Request: "produce", DropReply: true, Times: 1})

	send(t, producer(b), "order")

	dropped.AwaitHits(1)
	expect(t, b.Values("orders"), "order")
}

func TestAPlainProducerDuplicates(t *testing.T) {
	b := brokertest.New(t)
	b.AddFault(brokertest.Fault{Request: "produce", DropReply: true, Times: 1})

	send(t, producer(b, kgo.DisableIdempotentWrite()), "order")

	expect(t, b.Values("orders"), "order", "order")
}

func TestAResetBetweenTests(t *testing.T) {
	b := brokertest.New(t)
	shared := producer(b)
	for _, order := range []string{"first", "second"} {
		b.Reset()
		send(t, shared, order)
		expect(t, b.Values("orders"), order)
	}
}

func TestAForkForEachParallelTest(t *testing.T) {
	seeded := brokertest.New(t)
	seeded.Publish("orders", "seed")
	for _, order := range []string{"first", "second"} {
		t.Run(order, func(t *testing.T) {
			t.Parallel()
			b := seeded.Fork(t)
			b.Publish("orders", order)
			expect(t, b.Values("orders"), "seed", order)
		})
	}
}

func producer(b *brokertest.Broker, options ...kgo.Opt) *kgo.Client {
	// After an error, franz-go would otherwise let 5 s pass between two looks at the metadata.
	return b.Kafka(append(options, kgo.AllowAutoTopicCreation(), kgo.MetadataMinAge(10*time.Millisecond))...)
}

func send(t *testing.T, producer *kgo.Client, order string) {
	t.Helper()
	if err := producer.ProduceSync(t.Context(), &kgo.Record{Topic: "orders", Value: []byte(order)}).FirstErr(); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}
