package broker_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestAKafkaConsumerReadsAReplicaOfTransactionsToItsEnd(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	b := brokertest.New(t)
	b.CreateStream("/a", stream.Options{})
	err := b.Admin().AutoSetupReplica(ctx, "/a", "/b", stream.AutoSetupOptions{LinkOptions: stream.LinkOptions{Synchronous: new(true)}})
	producer := b.Kafka(kgo.TransactionalID("writer"), kgo.AllowAutoTopicCreation(), kgo.DefaultProduceTopic("/a:t"))
	for _, value := range []string{"aborted", "committed", "aborted"} {
		err = errors.Join(err, producer.BeginTransaction(), producer.ProduceSync(ctx, kgo.StringRecord(value)).FirstErr(),
			producer.EndTransaction(ctx, value == "committed"))
	}
	ends, listErr := kadm.NewClient(producer).ListEndOffsets(ctx, "/b:t")
	if end, _ := ends.Lookup("/b:t", 0); errors.Join(err, listErr) != nil || end.Offset != 6 {
		t.Fatalf("the replica ends at %d, want the source's 6: %v", end.Offset, errors.Join(err, listErr))
	}

	// Even a consumer that would read aborted messages finds none.
	consumer := b.Kafka(kgo.ConsumeTopics("/b:t"), kgo.KeepControlRecords(), kgo.FetchIsolationLevel(kgo.ReadUncommitted()))
	var offsets []int64
	for position := int64(0); position < 6; {
		fetches := consumer.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			t.Fatal(err)
		}
		for r := range fetches.RecordsAll() {
			if position = r.Offset + 1; !r.Attrs.IsControl() {
				offsets = append(offsets, r.Offset)
			}
		}
	}
	if values := b.Values("/b:t"); !slices.Equal(offsets, []int64{2}) || !slices.Equal(values, []string{"committed"}) {
		t.Fatalf("read %q at offsets %v", values, offsets)
	}
}
