package console

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/core"
)

const clientID = "rivulet-console"

type publication struct {
	Topic string
	// Partition is nil to leave the choice to the key, or without one to chance.
	Partition  *int32
	Key, Value []byte
	Headers    []batch.Header
}

func publish(s *core.Session, _ *http.Request, p publication) (any, error) {
	if p.Partition == nil {
		// This comes first for its refusal, which says what a publisher lacks.
		if err := s.CheckProduce(p.Topic); err != nil {
			return nil, err
		}
		topics, err := s.LookUp(core.Show, p.Topic)
		if err = cmp.Or(err, topics[0].Err); err != nil {
			return nil, err
		}
		p.Partition = new(partitionFor(p.Key, topics[0].Partitions))
	}
	record := batch.Record{Timestamp: time.Now().UnixMilli(), Key: p.Key, Value: p.Value, Headers: p.Headers}
	request := core.Produce{AllReplicas: true, Batches: []core.Publication{{Topic: p.Topic, Partition: *p.Partition, Records: batch.Build(batch.None, record)}}}
	s.ClientID = clientID
	s.Produce(&request).Wait()
	return struct {
		Partition int32
		Offset    int64
	}{*p.Partition, request.Batches[0].BaseOffset}, request.Batches[0].Err
}

// partitionFor hashes a key as Kafka's Java client does.
func partitionFor(key []byte, partitions int32) int32 {
	if key == nil {
		return rand.N(partitions)
	}
	return int32(kgo.StickyKeyPartitioner(nil).ForTopic("").Partition(&kgo.Record{Key: key}, int(partitions)))
}
