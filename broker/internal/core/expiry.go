package core

import (
	"fmt"
	"iter"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/partition"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

// An expired message is invisible at once, because whoever is about to look at
// a partition first trims it. The cleaner does the same for those that nobody
// looks at, and returns the space.

// scope picks topics, under the lock.
type scope func(*state) (iter.Seq[*catalog.Topic], error)

type topicFinder func(*state) (*catalog.Topic, error)

func allTopics(st *state) (iter.Seq[*catalog.Topic], error) { return st.catalog.Topics(), nil }

func topicsOf(find func(*state) (*catalog.Stream, error)) scope {
	return func(st *state) (iter.Seq[*catalog.Topic], error) {
		target, err := find(st)
		if err != nil {
			return nil, err
		}
		return target.Topics(), nil
	}
}

func oneTopic(find topicFinder) scope {
	return func(st *state) (iter.Seq[*catalog.Topic], error) {
		t, err := find(st)
		return func(yield func(*catalog.Topic) bool) { yield(t) }, err
	}
}

// overdue is a partition that may hold expired messages.
type overdue struct {
	state  *state
	log    *partition.Log
	policy *partition.Policy
}

func appendOverdue(due []overdue, st *state, t *catalog.Topic, index int32) []overdue {
	if extent := t.Extent(index); extent.Start < extent.High {
		if log, policy := t.Log(index), &t.Behaviour().Policy; log.Overdue(policy, st.now()) {
			return append(due, overdue{st, log, policy})
		}
	}
	return due
}

// expire trims the topics in a scope.
func (c *Core) expire(in scope) error {
	var due []overdue
	err := c.view(func(st *state) error {
		due = nil
		topics, err := in(st)
		if err != nil {
			return err
		}
		now := st.now()
		for t := range topics {
			for _, log := range t.Logs() {
				if policy := &t.Behaviour().Policy; log.Overdue(policy, now) {
					due = append(due, overdue{st, log, policy})
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.trimAll(due)
}

// viewLive is [Core.view] for an f that looks at the messages of the topics in a scope.
func (c *Core) viewLive(in scope, f func(*state) error) error {
	if err := c.expire(in); err != nil {
		return err
	}
	return c.view(f)
}

func (c *Core) trimAll(due []overdue) error {
	for _, d := range due {
		if _, err := c.trim(d); err != nil {
			return err
		}
	}
	return nil
}

// trim does not wait for the new start to be durable: after a crash the same
// messages have expired again.
func (c *Core) trim(d overdue) (partition.Extent, error) {
	return c.cut(d.state, d.log, func(v *store.View, e partition.Extent, now int64) (partition.Cut, error) {
		return e.Expired(v, d.policy, now)
	})
}

// cut works out a partition's new start without the lock, stages it, and
// returns the extent that is left.
func (c *Core) cut(st *state, log *partition.Log, find func(*store.View, partition.Extent, int64) (partition.Cut, error)) (partition.Extent, error) {
	for {
		c.mu.Lock()
		extent, now, rewritten := log.Extent(), st.now(), log.Rewritten()
		c.mu.Unlock()
		// The index must agree with the extent's sizes.
		if err := rewritten.Wait(); err != nil {
			return extent, err
		}
		var cut partition.Cut
		err := st.store.Read(func(v *store.View) (err error) {
			cut, err = find(v, extent, now)
			return err
		})
		if err != nil {
			return extent, err
		}
		c.mu.Lock()
		trimmed := log.Trim(cut)
		extent = log.Extent()
		c.mu.Unlock()
		if trimmed {
			return extent, nil
		}
	}
}

// DeleteRecords drops a partition's messages below an offset, or all of them if
// it is [Latest], and returns the first offset that is left.
func (s *Session) DeleteRecords(topic string, index int32, before int64) (start int64, err error) {
	var owner *state
	var log *partition.Log
	err = s.core.update(func(st *state) error {
		t, err := s.topic(st, topic, needTopic)
		if err == nil {
			err = t.CheckPartition(index)
		}
		if err != nil {
			return err
		}
		high := t.Extent(index).High
		if before == Latest {
			before = high
		}
		switch {
		case !t.Behaviour().Deletes:
			return fmt.Errorf("%w: records cannot be deleted from %s, whose cleanup.policy lacks delete", kerr.PolicyViolation, t.Name())
		case before < 0 || before > high:
			return fmt.Errorf("%w: partition %d of %s ends at offset %d, so records before %d cannot be deleted", kerr.OffsetOutOfRange, index, t.Name(), high, before)
		}
		owner, log = st, t.Log(index)
		return nil
	})
	if err != nil {
		return 0, err
	}
	extent, err := s.core.cut(owner, log, func(v *store.View, e partition.Extent, _ int64) (partition.Cut, error) { return e.Before(v, before) })
	if err != nil {
		return 0, err
	}
	return extent.Start, s.core.update(func(*state) error { return nil })
}
