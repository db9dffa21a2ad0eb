package core_test

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
	"github.com/rivulet-streams/rivulet/stream"
)

const (
	modelStream     = "/s"
	modelPartitions = 2
)

// model is what a broker should hold, kept the simplest way.
type model struct {
	topics  map[string]modelTopic
	cursors map[cursorKey]int64
	// The open transaction's partitions and cursors.
	writing map[partitionKey]bool
	moving  map[cursorKey]int64
}

type partitionKey struct {
	topic string
	index int32
}

type cursorKey struct {
	partitionKey
	group string
}

type modelTopic struct {
	compacted  bool
	partitions [modelPartitions]modelPartition
}

type modelPartition struct {
	start, end int64
	messages   []message
}

type message struct {
	offset     int64
	key, value string
	state      outcome
}

type outcome int

const (
	committed outcome = iota
	undecided
	aborted
)

func newModel() model {
	return model{map[string]modelTopic{}, map[cursorKey]int64{}, map[partitionKey]bool{}, map[cursorKey]int64{}}
}

func (m model) clone() model {
	return model{maps.Clone(m.topics), maps.Clone(m.cursors), maps.Clone(m.writing), maps.Clone(m.moving)}
}

// change edits a copy of a partition, so that clones keep theirs.
func (m model) change(at partitionKey, edit func(*modelPartition)) {
	t := m.topics[at.topic]
	t.partitions[at.index].messages = slices.Clone(t.partitions[at.index].messages)
	edit(&t.partitions[at.index])
	m.topics[at.topic] = t
}

func (m model) deleteTopic(name string) {
	delete(m.topics, name)
	for _, cursors := range []map[cursorKey]int64{m.cursors, m.moving} {
		maps.DeleteFunc(cursors, func(at cursorKey, _ int64) bool { return at.topic == name })
	}
}

func (m model) endTransaction(result outcome) {
	for at := range m.writing {
		// As in Kafka, the marker goes to whichever topic has the name by now.
		if _, exists := m.topics[at.topic]; !exists {
			continue
		}
		m.change(at, func(p *modelPartition) {
			p.end++
			for i := range p.messages {
				if p.messages[i].state == undecided {
					p.messages[i].state = result
				}
			}
		})
	}
	if result == committed {
		maps.Copy(m.cursors, m.moving)
	}
	clear(m.writing)
	clear(m.moving)
}

// differs returns the first way in which a broker does not hold what m does.
func (m model) differs(s *core.Session) error {
	ctx := context.Background()
	infos, err := s.Topics(ctx, modelStream)
	if err != nil {
		return err
	}
	var names []string
	for _, info := range infos {
		names = append(names, info.Name)
	}
	if want := slices.Sorted(maps.Keys(m.topics)); !slices.Equal(names, want) {
		return fmt.Errorf("the topics are %v, want %v", names, want)
	}
	for name, t := range m.topics {
		for index, p := range t.partitions {
			if err := p.differs(s, core.PartitionRef{Topic: modelStream + ":" + name, Partition: int32(index)}, t.compacted); err != nil {
				return fmt.Errorf("%s[%d]: %w", name, index, err)
			}
		}
	}
	listed, err := s.Cursors(ctx, modelStream, stream.Filter{})
	cursors := map[cursorKey]int64{}
	for _, c := range listed {
		cursors[cursorKey{partitionKey{c.Topic, c.Partition}, c.Group}] = c.Committed
	}
	if err == nil && !maps.Equal(cursors, m.cursors) {
		return fmt.Errorf("the cursors are %v, want %v", cursors, m.cursors)
	}
	return err
}

func (p modelPartition) differs(s *core.Session, ref core.PartitionRef, compacted bool) error {
	found, extent, err := readAll(s, ref)
	if err != nil {
		return err
	}
	stable := p.end
	if i := slices.IndexFunc(p.messages, func(m message) bool { return m.state == undecided }); i >= 0 {
		stable = max(p.messages[i].offset, p.start)
	}
	if extent.Start != p.start || extent.Stable != stable || extent.High != p.end {
		return fmt.Errorf("start, stable and end are %d, %d and %d, want %d, %d and %d", extent.Start, extent.Stable, extent.High, p.start, stable, p.end)
	}
	for i, want := range p.messages {
		if want.offset < p.start {
			continue
		}
		superseded := slices.ContainsFunc(p.messages[i+1:], func(later message) bool {
			return later.key == want.key && later.state == committed && later.offset < stable
		})
		switch {
		case len(found) > 0 && found[0].offset == want.offset:
			if found[0].key != want.key || found[0].value != want.value || (found[0].state == aborted) != (want.state == aborted) {
				return fmt.Errorf("found %.40v, want %.40v", found[0], want)
			}
			found = found[1:]
		case !compacted || !superseded && want.state != aborted:
			return fmt.Errorf("the message at offset %d is missing", want.offset)
		}
	}
	if len(found) > 0 {
		return fmt.Errorf("offset %d holds a message that it should not", found[0].offset)
	}
	return nil
}

// readAll returns a partition's messages, having checked its size against its batches.
func readAll(s *core.Session, ref core.PartitionRef) (messages []message, extent core.Extent, err error) {
	var sizes stream.Sizes
	for from, more := int64(0), true; more; {
		var batches []core.Stored
		if batches, extent, err = s.Read(ref, from, 8<<10, false); err != nil {
			return nil, extent, err
		}
		more = len(batches) > 0
		for _, b := range batches {
			from, sizes = b.LastOffset+1, sizes.Add(stream.Sizes{Physical: b.Size, Logical: b.LogicalSize})
			for record, err := range b.Batch.Records() {
				if err != nil {
					return nil, extent, err
				}
				if m := (message{record.Offset, string(record.Key), string(record.Value), committed}); !b.Batch.Control() && m.offset >= extent.Start {
					if b.Aborted {
						m.state = aborted
					}
					messages = append(messages, m)
				}
			}
		}
		if !more && from < extent.High && extent.Start < extent.High {
			return nil, extent, fmt.Errorf("a consumer would stop at offset %d, short of the end at %d", from, extent.High)
		}
	}
	if sizes != extent.Sizes {
		err = fmt.Errorf("the batches take %v, but the partition says %v", sizes, extent.Sizes)
	}
	return messages, extent, err
}
