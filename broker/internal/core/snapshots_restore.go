package core

import (
	"errors"
	"math"
	"time"

	"github.com/rivulet-streams/rivulet/broker/internal/fault"
	"github.com/rivulet-streams/rivulet/broker/internal/partition"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
	"github.com/rivulet-streams/rivulet/stream"
)

// RestoreSnapshot puts the broker back as it was when a snapshot was saved, and
// ends every fault. On disk, the caller must have confirmed it.
func (s *Session) RestoreSnapshot(name string, confirmed bool) error {
	return s.maintain(func() error {
		snapshot, err := s.core.findSnapshot(name)
		if err != nil {
			return err
		}
		if !confirmed && !s.core.dir.InMemory() {
			return stream.Errorf(stream.ErrUnconfirmed, "this broker's data is on disk, and restoring %s deletes all that is not in a snapshot", name).
				WithFix("rivulet", "snapshot", "restore", "--yes", name)
		}
		return s.core.replace(&snapshot)
	})
}

// Reset is [Session.RestoreSnapshot] to the state of a new broker. Snapshots stay.
func (s *Session) Reset(confirmed bool) error {
	return s.maintain(func() error {
		if !confirmed && !s.core.dir.InMemory() {
			return stream.Errorf(stream.ErrUnconfirmed, "this broker's data is on disk, and a reset deletes every stream, message and cursor").
				WithFix("rivulet", "reset", "--yes")
		}
		return s.core.replace(nil)
	})
}

// replace builds a store beside the one in use, and switches to it.
//
// What the new state inherits, such as the ids that have been used, is staged in
// the same hold of the mutex as the switch, and the commit that makes it durable
// also makes its store the directory's. Nothing done in the new state is answered
// before that, so a power cut leaves all of the old state or all of the new.
func (c *Core) replace(from *store.Snapshot) error {
	fresh, err := c.dir.Create(from, c.storeOptions())
	if err != nil {
		return err
	}
	next, err := c.load(fresh)
	if err != nil {
		return errors.Join(err, c.dir.Discard(fresh))
	}
	fresh.UseAtCommit()
	c.faults.Clear(fault.ErrSwept)
	c.refusals.clear()

	old, switched := c.switchTo(next, func(old *state) {
		next.succeed(old)
		if from == nil {
			next.furnish()
		} else {
			next.keepUnexpired(from.Saved)
		}
	})
	if err := switched.Wait(); err != nil {
		// The directory may still name the old store.
		return errors.Join(err, old.store.Close())
	}
	return c.dir.Discard(old.store)
}

// switchTo installs a state once prepare has seen the old one. Groups are
// forgotten in the same step, so no member commits its old position to the new state.
func (c *Core) switchTo(next *state, prepare func(old *state)) (old *state, switched Pending) {
	c.groups.Reset(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		old = c.state
		prepare(old)
		c.install(next)
		switched = Pending{state: next, ticket: next.store.Ticket()}
	})
	return old, switched
}

// succeed lets the clients of the old state carry on in st.
func (st *state) succeed(old *state) {
	st.catalog.Succeed(old.catalog)
	st.transactions.Succeed(ledger{st}, time.Now(), old.transactions)
	// Producers' sequence numbers have moved on since the snapshot. A partition
	// that has forgotten a producer takes whichever comes next.
	for t := range st.catalog.Topics() {
		for _, log := range t.Logs() {
			log.ExpireProducers(&partition.Policy{}, math.MaxInt64)
		}
	}
}

// keepUnexpired turns the clock back to the moment of saving, if the real time
// that has passed since then would otherwise cost the snapshot some messages.
func (st *state) keepUnexpired(saved time.Time) {
	now := st.now()
	for t := range st.catalog.Topics() {
		policy := &partition.Policy{Retention: t.Behaviour().Retention, RetentionBytes: partition.Forever}
		for _, log := range t.Logs() {
			if log.Overdue(policy, now) {
				st.catalog.AdvanceClock(-stream.Millis(max(time.Since(saved).Milliseconds(), 0)))
				return
			}
		}
	}
}

// Restart does what stopping and starting the broker would, and keeps its ports:
// Kafka connections and group memberships end, and the data is read again from storage.
func (s *Session) Restart() error {
	c := s.core
	return s.maintain(func() error {
		return c.faults.Offline(func() error {
			reopened, err := c.dir.Reopen(c.current().store, c.storeOptions())
			if err != nil {
				return err
			}
			next, err := c.load(reopened)
			if err != nil {
				return errors.Join(err, reopened.Close())
			}
			c.switchTo(next, func(*state) {})
			return nil
		})
	})
}

func (r *refusals) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent = nil
}
