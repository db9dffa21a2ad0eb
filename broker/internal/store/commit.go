package store

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"google.golang.org/protobuf/proto"

	"github.com/rivulet-streams/rivulet/broker/internal/journal"
	"github.com/rivulet-streams/rivulet/broker/internal/store/storepb"
)

const (
	// Pebble is flushed after this much journal, which bounds the replay at a start.
	maxReplayBytes = 64 << 20
	// Each new range deletion makes the next reader sort all those in the memtable.
	maxUnflushedRanges = 256
)

// committer lets one goroutine at a time write, and tells the rest how far it got.
type committer struct {
	mu   sync.Mutex
	idle sync.Cond
	busy bool
	// done is the number of the last durable group.
	done atomic.Uint64

	// The rest belongs to whoever set busy.
	spare           *group
	encoded         []byte
	flushedAt       journal.Position
	unflushedBytes  int64
	unflushedRanges int
	// claiming is set while the next write is to make the store the one in use.
	claiming bool
}

// Ticket stands for everything that was staged when it was taken. The zero
// Ticket is already done.
type Ticket struct {
	store *Store
	group uint64
}

// Ticket returns the ticket for all that is staged. The caller holds the lock.
func (s *Store) Ticket() Ticket {
	if s.staged.empty() {
		return Ticket{s, s.lastCut}
	}
	return Ticket{s, s.lastCut + 1}
}

// Wait returns once the ticket's changes are durable, committing them itself if
// nobody else is. It must be called without the lock and without a [View].
func (t Ticket) Wait() error {
	if t.store == nil || t.store.commits.done.Load() >= t.group {
		return nil
	}
	c := &t.store.commits
	c.mu.Lock()
	for c.busy && c.done.Load() < t.group {
		c.idle.Wait()
	}
	if c.done.Load() >= t.group {
		c.mu.Unlock()
		return nil
	}
	c.busy = true
	c.mu.Unlock()
	defer c.release()
	return t.store.commit()
}

func (c *committer) release() {
	c.mu.Lock()
	c.busy = false
	c.mu.Unlock()
	c.idle.Broadcast()
}

// exclusively runs f as the committer.
func (s *Store) exclusively(f func()) {
	c := &s.commits
	c.mu.Lock()
	for c.busy {
		c.idle.Wait()
	}
	c.busy = true
	c.mu.Unlock()
	defer c.release()
	f()
}

// commit makes all that is staged durable. The caller is the committer.
func (s *Store) commit() error {
	if err := s.Err(); err != nil {
		return err
	}
	g, number, err := s.cut()
	defer g.reset()
	if err == nil && len(g.entry.Appends)+len(g.entry.Mutations) > 0 {
		err = s.write(g)
	}
	if err != nil {
		return s.fail(err)
	}
	if !g.empty() {
		s.Lock.Lock()
		for _, notify := range g.durable {
			notify()
		}
		s.Committed()
		s.Lock.Unlock()
	}
	s.commits.done.Store(number)
	if s.commits.unflushedBytes >= maxReplayBytes || s.commits.unflushedRanges >= maxUnflushedRanges {
		// This group is durable whatever becomes of the flush.
		_, _ = s.startFlush()
	}
	return nil
}

// cut takes the staged group and freezes its records.
func (s *Store) cut() (g *group, number uint64, err error) {
	s.Lock.Lock()
	defer s.Lock.Unlock()
	c := &s.commits
	g, s.staged, c.spare = s.staged, c.spare, s.staged
	s.lastCut++
	c.encoded = c.encoded[:0]
	for i, record := range g.records {
		if record != nil {
			start := len(c.encoded)
			if c.encoded, err = (proto.MarshalOptions{}).MarshalAppend(c.encoded, record); err != nil {
				return g, 0, err
			}
			g.entry.Mutations[i].Value = c.encoded[start:]
		}
	}
	return g, s.lastCut, nil
}

func (s *Store) write(g *group) error {
	c := &s.commits
	start := len(c.encoded)
	encoded, err := proto.MarshalOptions{}.MarshalAppend(c.encoded, &g.entry)
	if err != nil {
		return err
	}
	if c.encoded = encoded; cap(encoded) > 1<<20 {
		c.encoded = nil
	}
	payloads, err := s.journal.Append(encoded[start:], g.payloads)
	if err == nil && !s.NoFsync {
		err = s.journal.Sync()
	}
	if err == nil && c.claiming {
		c.claiming, err = false, s.dir.Use(s)
	}
	if err != nil {
		return err
	}
	c.unflushedBytes += int64(len(encoded) - start)
	return s.apply(&g.entry, payloads)
}

// apply brings Pebble up to the journal's end, which entry has just reached.
// Replay and live writes both come through here.
func (s *Store) apply(entry *storepb.Entry, payload journal.Position) error {
	b := s.db.NewBatch()
	defer b.Close()
	for _, a := range entry.Appends {
		a.Batch.Position = uint64(payload)
		payload += journal.Position(a.Batch.Size)
		s.commits.unflushedBytes += a.Batch.Size

		op := b.SetDeferred(partitionKeySize+8, proto.Size(a.Batch))
		PartitionID{a.Topic, a.Partition}.key(op.Key[:0], batchKind, a.Batch.LastOffset)
		if _, err := (proto.MarshalOptions{UseCachedSize: true}).MarshalAppend(op.Value[:0], a.Batch); err != nil {
			return err
		}
		if err := op.Finish(); err != nil {
			return err
		}
	}
	for _, m := range entry.Mutations {
		var err error
		switch m.Kind {
		case storepb.Mutation_PUT:
			err = b.Set(m.Key, m.Value, nil)
		case storepb.Mutation_DELETE:
			err = b.Delete(m.Key, nil)
		case storepb.Mutation_DELETE_RANGE:
			s.commits.unflushedRanges++
			err = b.DeleteRange(m.Key, m.Value, nil)
		}
		if err != nil {
			return err
		}
	}
	var end [8]byte
	binary.BigEndian.PutUint64(end[:], uint64(s.journal.End()))
	if err := b.Set(appliedKey, end[:], nil); err != nil {
		return err
	}
	return b.Commit(pebble.NoSync)
}

// seal commits what is staged, ends the active segment and flushes, so that all
// data lies in files that will not change. It flushes even if nothing is new,
// since Pebble's checkpoint has an empty manifest until its first flush. The
// caller is the committer.
func (s *Store) seal() error {
	if err := s.commit(); err != nil {
		return err
	}
	err := s.journal.Seal()
	if err == nil {
		err = s.apply(&storepb.Entry{}, 0)
	}
	if err != nil {
		return s.fail(err)
	}
	return s.flush()
}
