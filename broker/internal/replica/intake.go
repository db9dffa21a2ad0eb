package replica

import (
	"slices"

	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/partition"
	"github.com/rivulet-streams/rivulet/broker/internal/store/storepb"
	"github.com/rivulet-streams/rivulet/internal/archive"
)

// maxSpans bounds a partition's memory of what it has received. An origin
// usually needs one span. Forgetting the stalest risks a duplicate, never a loss.
const maxSpans = 256

// intake is what a topic has received from other streams.
type intake struct {
	*storepb.TopicIntake
	partitions map[int32]*storepb.PartitionIntake
}

func (r *Registry) intakeOf(topic uint64) *intake {
	if r.intakes[topic] == nil {
		r.intakes[topic] = &intake{&storepb.TopicIntake{Topic: topic}, map[int32]*storepb.PartitionIntake{}}
	}
	return r.intakes[topic]
}

// InConflict reports whether a message has had to take a new offset in a topic.
func (r *Registry) InConflict(t *catalog.Topic) bool {
	in := r.intakes[t.ID()]
	return in != nil && in.Conflict
}

func (r *Registry) noteConflict(t *catalog.Topic) {
	if in := r.intakeOf(t.ID()); !in.Conflict {
		in.Conflict = true
		topicIntakes.Put(r.store, in.TopicIntake)
	}
}

// Receive stages the parcels that a partition does not have yet, and owns their batches.
func (r *Registry) Receive(t *catalog.Topic, index int32, parcels []Parcel) (receipt archive.Receipt) {
	log, in, own := t.Log(index), r.intakeOf(t.ID()), topicIdentity(t)
	record := in.partitions[index]
	if record == nil {
		record = &storepb.PartitionIntake{Topic: t.ID(), Partition: index}
		in.partitions[index] = record
	}
	record.Published = record.Published || record.End != log.End()
	for _, p := range parcels {
		messages := int64(p.Messages())
		if p.Origin.Topic == own && p.Origin.To <= log.End() || covers(record.Spans, p.Origin) {
			receipt.Present += messages
			continue
		}
		record.Spans = cover(record.Spans, p.Origin)
		if p.Batch.BaseOffset() < log.End() {
			if messages == 0 {
				continue
			}
			receipt.Moved += messages
			r.noteConflict(t)
		}
		receipt.Added += messages
		log.Copy(p.Batch, max(p.Batch.BaseOffset(), log.End()), partition.Stamp{
			Time: p.AppendTime, LeaderEpoch: t.LeaderEpoch(), ClientID: p.ClientID, LogicalSize: p.LogicalSize, Origin: p.Origin,
		})
	}
	record.End = log.End()
	partitionIntakes.Put(r.store, record)
	r.passOn(t, index)
	return receipt
}

func covers(spans []*storepb.Span, o *storepb.Origin) bool {
	return slices.ContainsFunc(spans, func(s *storepb.Span) bool { return s.Origin == o.Topic && s.From < o.To && o.To <= s.To })
}

func cover(spans []*storepb.Span, o *storepb.Origin) []*storepb.Span {
	joined := &storepb.Span{Origin: o.Topic, From: o.From, To: o.To}
	spans = slices.DeleteFunc(spans, func(s *storepb.Span) bool {
		touches := s.Origin == o.Topic && s.From <= o.To && o.From <= s.To
		if touches {
			joined.From, joined.To = min(joined.From, s.From), max(joined.To, s.To)
		}
		return touches
	})
	if len(spans) >= maxSpans {
		spans = slices.Delete(spans, 0, 1)
	}
	return append(spans, joined)
}

// origins lists the topics elsewhere that t was made or filled from. It also
// reports whether anything was published to t itself.
func (r *Registry) origins(t *catalog.Topic) (origins []uint64, published bool) {
	in := r.intakes[t.ID()]
	if in == nil {
		in = &intake{}
	} else if in.FirstTopic != 0 {
		origins = append(origins, in.FirstTopic)
	}
	for index, log := range t.Logs() {
		record := in.partitions[index]
		published = published || record.GetPublished() || record.GetEnd() != log.End()
		for _, s := range record.GetSpans() {
			origins = append(origins, s.Origin)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins), published
}

func (r *Registry) dropIntake(t *catalog.Topic) {
	if in := r.intakes[t.ID()]; in != nil {
		topicIntakes.Delete(r.store, in.TopicIntake)
		for _, record := range in.partitions {
			partitionIntakes.Delete(r.store, record)
		}
		delete(r.intakes, t.ID())
	}
}
