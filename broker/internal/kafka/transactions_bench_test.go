package kafka_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
)

// BenchmarkTransaction commits one message to each of some partitions.
func BenchmarkTransaction(b *testing.B) {
	for _, partitions := range []int32{1, 64, 4096} {
		b.Run(fmt.Sprintf("partitions=%d", partitions), func(b *testing.B) {
			ctx := b.Context()
			client := brokertest.New(b).Kafka(kgo.TransactionalID("bench"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
			if _, err := kadm.NewClient(client).CreateTopic(ctx, partitions, 1, nil, "orders"); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				records := make([]*kgo.Record, partitions)
				for i := range records {
					records[i] = &kgo.Record{Topic: "orders", Partition: int32(i), Value: []byte("value")}
				}
				if err := errors.Join(client.BeginTransaction(), client.ProduceSync(ctx, records...).FirstErr(), client.EndTransaction(ctx, kgo.TryCommit)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
