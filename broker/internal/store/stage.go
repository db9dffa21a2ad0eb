package store

import (
	"bytes"

	"google.golang.org/protobuf/proto"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/journal"
	"github.com/rivulet-streams/rivulet/broker/internal/store/storepb"
)

// group is what has been staged for the next journal entry.
type group struct {
	entry    storepb.Entry
	payloads []journal.Payload
	// records[i] is the value of entry.Mutations[i]. It is encoded only when the
	// group is cut, so a record that changes many times is written once.
	records []proto.Message
	byKey   map[string]int
	durable []func()
}

func newGroup() *group { return &group{byKey: map[string]int{}} }

func (g *group) empty() bool {
	return len(g.entry.Appends) == 0 && len(g.entry.Mutations) == 0 && len(g.durable) == 0
}

func (g *group) reset() {
	const worthKeeping = 4096
	if len(g.payloads)+len(g.records) > worthKeeping {
		*g = group{byKey: map[string]int{}}
		return
	}
	g.entry.Appends, g.entry.Mutations = emptied(g.entry.Appends), emptied(g.entry.Mutations)
	g.payloads, g.records, g.durable = emptied(g.payloads), emptied(g.records), emptied(g.durable)
	clear(g.byKey)
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// set stages record under key, or the key's deletion if record is nil.
func (g *group) set(key []byte, record proto.Message) {
	i, staged := g.byKey[string(key)]
	if !staged {
		i = len(g.records)
		g.byKey[string(key)] = i
		g.add(&storepb.Mutation{Key: bytes.Clone(key)})
	}
	g.records[i] = record
	g.entry.Mutations[i].Kind = storepb.Mutation_PUT
	if record == nil {
		g.entry.Mutations[i].Kind = storepb.Mutation_DELETE
	}
}

func (g *group) add(mutation *storepb.Mutation) {
	g.entry.Mutations = append(g.entry.Mutations, mutation)
	g.records = append(g.records, nil)
}

func (g *group) deleteRange(from, to []byte) {
	g.add(&storepb.Mutation{Kind: storepb.Mutation_DELETE_RANGE, Key: from, Value: to})
}

// Table is a named set of records of one type. Its Name and Key are part of the
// stored format.
type Table[M proto.Message] struct {
	Name string
	// Key appends what identifies a record.
	Key func(dst []byte, record M) []byte
}

// Put stages record. The store reads it later, under the lock, so the owner may
// go on changing it in place, and calls Put after each change.
func (t Table[M]) Put(s *Store, record M) { s.staged.set(t.key(s, record), record) }

// Delete stages the removal of record.
func (t Table[M]) Delete(s *Store, record M) { s.staged.set(t.key(s, record), nil) }

func (t Table[M]) key(s *Store, record M) []byte {
	s.key = t.Key(t.prefix(s.key[:0]), record)
	return s.key
}

func (t Table[M]) prefix(dst []byte) []byte {
	return append(append(append(dst, tableSpace), t.Name...), 0)
}

// Load visits each committed record, in the order of their keys.
func (t Table[M]) Load(v *View, visit func(M) error) error {
	prefix := t.prefix(nil)
	return v.scan(prefix, prefix, func(_, value []byte) (bool, error) {
		var typed M
		record := typed.ProtoReflect().New().Interface().(M)
		if err := proto.Unmarshal(value, record); err != nil {
			return false, err
		}
		return true, visit(record)
	})
}

// Append stages a batch, in place of any that ends at the same offset. The
// store owns description, and uses data until the ticket is done. The batch must
// match its checksum, from which the journal works out its own.
func (s *Store) Append(id PartitionID, description *storepb.Batch, data batch.Batch) {
	description.Position, description.Size = 0, int64(len(data))
	s.staged.entry.Appends = append(s.staged.entry.Appends, &storepb.Append{Topic: id.Topic, Partition: id.Partition, Batch: description})
	covered, sum := data.Checksummed()
	s.staged.payloads = append(s.staged.payloads, journal.Payload{Data: data, TailSize: len(covered), TailCRC: sum})
}

// Abort stages the note that a transaction was aborted.
func (s *Store) Abort(id PartitionID, aborted *storepb.Aborted) {
	s.staged.set(id.key(nil, abortedKind, aborted.MarkerOffset), aborted)
}

// DropBatch stages the removal of the batch that ends at an offset. If that is
// an abort marker, its transaction is forgotten too.
func (s *Store) DropBatch(id PartitionID, lastOffset int64, marker bool) {
	s.staged.set(id.key(nil, batchKind, lastOffset), nil)
	if marker {
		s.staged.set(id.key(nil, abortedKind, lastOffset), nil)
	}
}

// DropBatches stages the removal of the batches that end in [from, to).
func (s *Store) DropBatches(id PartitionID, from, to int64) {
	for _, kind := range []byte{abortedKind, batchKind} {
		s.staged.deleteRange(id.key(nil, kind, from), id.key(nil, kind, to))
	}
}

// DropTopic stages the removal of all of a topic's batches.
func (s *Store) DropTopic(topic uint64) { s.staged.deleteRange(topicKey(topic), topicKey(topic+1)) }

// WhenDurable has f called, under the lock, once what is staged is durable and
// can be read. Calls come in the order of staging, and not after a failure.
func (s *Store) WhenDurable(f func()) { s.staged.durable = append(s.staged.durable, f) }
