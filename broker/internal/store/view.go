package store

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"google.golang.org/protobuf/proto"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/journal"
	"github.com/rivulet-streams/rivulet/broker/internal/store/storepb"
)

// View reads what was durable when it was opened. It is for one goroutine, which
// must not open a second View or wait on a [Ticket] before closing it, and its
// visitors must not start another scan.
type View struct {
	store *Store
	iter  *pebble.Iterator
	key   []byte
	span  []byte
}

// Read calls f with a View, which it closes afterwards.
func (s *Store) Read(f func(*View) error) error {
	s.readers.RLock()
	defer s.readers.RUnlock()
	if s.closed {
		return errClosed()
	}
	iter, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	defer iter.Close()
	return f(&View{store: s, iter: iter})
}

// scan visits the keys that have a prefix, starting at from, until visit returns false.
func (v *View) scan(prefix, from []byte, visit func(key, value []byte) (bool, error)) error {
	// Without an upper bound, a step could cross any number of deleted keys.
	// Every prefix ends in a byte below 0xff.
	upper := bytes.Clone(prefix)
	upper[len(upper)-1]++
	v.iter.SetBounds(prefix, upper)
	for ok := v.iter.SeekGE(from); ok; ok = v.iter.Next() {
		value, err := v.iter.ValueAndErr()
		if err != nil {
			return err
		}
		if more, err := visit(v.iter.Key(), value); !more || err != nil {
			return err
		}
	}
	return v.iter.Error()
}

// Indexed describes a stored batch. Times are Unix milliseconds.
type Indexed struct {
	BaseOffset, LastOffset int64
	Size, LogicalSize      int64
	// AppendTime never falls within a partition.
	AppendTime int64
	// LatestTimestamp is the greatest in this batch or any before it.
	LatestTimestamp int64
	LeaderEpoch     int32
	ClientID        string
	// Origin is nil unless the batch was copied from another stream.
	Origin *storepb.Origin

	position journal.Position
}

// Description returns the record with which the batch can be stored again.
func (e Indexed) Description() *storepb.Batch {
	return &storepb.Batch{
		BaseOffset: e.BaseOffset, LastOffset: e.LastOffset, LogicalSize: e.LogicalSize, AppendTime: e.AppendTime,
		LatestTimestamp: e.LatestTimestamp, LeaderEpoch: e.LeaderEpoch, ClientId: e.ClientID, Origin: e.Origin,
	}
}

func parseIndexed(value []byte, b *storepb.Batch) (Indexed, error) {
	err := proto.Unmarshal(value, b)
	return Indexed{
		BaseOffset: b.BaseOffset, LastOffset: b.LastOffset, Size: b.Size, LogicalSize: b.LogicalSize, AppendTime: b.AppendTime,
		LatestTimestamp: b.LatestTimestamp, LeaderEpoch: b.LeaderEpoch, ClientID: b.ClientId, Origin: b.Origin,
		position: journal.Position(b.Position),
	}, err
}

// Batches visits a partition's batches in order, from the first that ends at or
// after an offset, until visit returns false.
func (v *View) Batches(id PartitionID, from int64, visit func(Indexed) bool) error {
	v.key = id.key(v.key[:0], batchKind, from)
	var scratch storepb.Batch
	return v.scan(v.key[:partitionKeySize], v.key, func(_, value []byte) (bool, error) {
		e, err := parseIndexed(value, &scratch)
		return err == nil && visit(e), err
	})
}

// Aborted lists the aborted transactions that overlap the offsets [from, to).
func (v *View) Aborted(id PartitionID, from, to int64) ([]*storepb.Aborted, error) {
	v.key = id.key(v.key[:0], abortedKind, from)
	var found []*storepb.Aborted
	err := v.scan(v.key[:partitionKeySize], v.key, func(_, value []byte) (bool, error) {
		aborted := &storepb.Aborted{}
		err := proto.Unmarshal(value, aborted)
		if aborted.FirstOffset < to {
			found = append(found, aborted)
		}
		return aborted.StableOffset < to, err
	})
	return found, err
}

// Neighbouring small batches are fetched with one read, gaps included.
const (
	maxSpanGap  = 4 << 10
	maxSpanSize = 128 << 10
)

// Load appends the bytes of the given batches to dst. Bytes that are not what
// was stored give a [*journal.Damage], and are never returned.
func (v *View) Load(dst []byte, batches ...Indexed) ([]byte, error) {
	for len(batches) > 0 {
		count, size := spanOf(batches)
		start := batches[0].position
		var span []byte
		if count == 1 {
			dst = slices.Grow(dst, size)
			span = dst[len(dst):][:size]
		} else {
			v.span = slices.Grow(v.span[:0], size)
			span = v.span[:size]
		}
		if err := v.store.journal.ReadAt(span, start); err != nil {
			return dst, err
		}
		for _, e := range batches[:count] {
			data := span[e.position-start:][:e.Size]
			if err := v.check(e, data); err != nil {
				return dst, err
			}
			if count == 1 {
				dst = dst[:len(dst)+size]
			} else {
				dst = append(dst, data...)
			}
		}
		batches = batches[count:]
	}
	return dst, nil
}

// spanOf returns how many of the first batches one read should cover, and its size.
func spanOf(batches []Indexed) (count, size int) {
	start := batches[0].position
	end := start + journal.Position(batches[0].Size)
	for count = 1; count < len(batches); count++ {
		next := batches[count]
		nextEnd := next.position + journal.Position(next.Size)
		if next.position < end || next.position-end > maxSpanGap || nextEnd-start > maxSpanSize {
			break
		}
		end = nextEnd
	}
	return count, int(end - start)
}

// check tests data against the batch's own checksum, and the few bytes that the
// checksum leaves out against the index.
func (v *View) check(e Indexed, data []byte) error {
	for b, err := range batch.Split(data) {
		if err == nil && len(b) == len(data) && b.BaseOffset() == e.BaseOffset && b.LeaderEpoch() == e.LeaderEpoch && b.CheckCRC() == nil {
			return nil
		}
	}
	return v.store.journal.DamageAt(e.position, fmt.Sprintf("the batch of offsets %d to %d fails its checksum", e.BaseOffset, e.LastOffset))
}
