package partition_test

import (
	"log/slog"
	"slices"
	"sync"
	"testing"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/partition"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

func TestTheIdlestProducersAreForgottenButNoOpenTransaction(t *testing.T) {
	dir, err := store.OpenMemory()
	if err != nil {
		t.Fatal(err)
	}
	s, err := dir.Current(store.Options{Lock: new(sync.Mutex), Logger: slog.New(slog.DiscardHandler), Committed: func() {}})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	logs := []*partition.Log{partition.New(s, store.PartitionID{Topic: 1}), partition.New(s, store.PartitionID{Topic: 2})}
	for id := range int64(6) {
		b := batch.Build(batch.None, batch.Record{})
		b.SetProducer(batch.Producer{ID: id, Transactional: id == 0})
		logs[id%2].Append(b, partition.Stamp{Time: 1000 + id})
	}

	partition.ForgetIdlest(slices.Values(logs), 3)
	var left []int64
	for _, p := range append(logs[0].Producers(), logs[1].Producers()...) {
		left = append(left, p.ID)
	}
	if want := []int64{0, 4, 5}; !slices.Equal(left, want) {
		t.Errorf("the producers left are %v, want %v", left, want)
	}
}
