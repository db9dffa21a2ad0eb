package core

import (
	"cmp"
	"runtime"

	"github.com/rivulet-streams/rivulet/broker/internal/replica"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

// Pending is a change that has been staged. Nobody may be told of it before
// [Pending.Wait] returns nil. The zero Pending is already done.
type Pending struct {
	state  *state
	ticket store.Ticket
	holds  []replica.Hold
}

// Wait returns once the change is durable, and synchronous replicas have its
// messages. It must be called with no lock held.
func (p Pending) Wait() error {
	err := p.ticket.Wait()
	if err != nil {
		p.state.core.salvage(p.state)
	} else if p.holds != nil {
		err = p.state.core.awaitReplicas(p.state, p.holds)
	}
	return err
}

// locked runs f under the mutex. What f saw may not be durable yet.
func (c *Core) locked(f func(*state) error) (Pending, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	st := c.state
	err := f(st)
	if st.salvaged {
		return Pending{}, err
	}
	return Pending{st, st.store.Ticket(), st.replication.TakeHolds()}, err
}

// stage is the first half of [Core.update], for callers that go on working, or
// hold another lock, before they wait.
func (c *Core) stage(f func(*state) error) (Pending, error) {
	return c.locked(func(st *state) error {
		if err := st.store.Err(); err != nil {
			return err
		}
		return f(st)
	})
}

// update runs f, which may change the state, and waits until that is durable.
// There is no rollback, so f checks everything before it changes anything.
func (c *Core) update(f func(*state) error) error {
	pending, err := c.stage(f)
	return cmp.Or(pending.Wait(), err)
}

// view runs f, which only looks, and waits until what it saw is durable. If that
// turns out to be lost, f runs again, so it must set its results afresh.
func (c *Core) view(f func(*state) error) error {
	pending, err := c.locked(f)
	if pending.Wait() != nil {
		pending, err = c.locked(f)
		return cmp.Or(pending.Wait(), err)
	}
	return err
}

// walkStep is how many items a walk visits in one hold of the mutex.
const walkStep = 1000

// walk is [Core.view] for an f that visits much, and calls pause before each
// item so that others get their turns. The state changes meanwhile: an item that
// comes or goes may be missed, and one that is made again may be seen twice.
func (c *Core) walk(f func(st *state, pause func()) error) error {
	visited := 0
	pause := func() {
		if visited++; visited%walkStep == 0 {
			c.mu.Unlock()
			runtime.Gosched()
			c.mu.Lock()
		}
	}
	return c.view(func(st *state) error { return f(st, pause) })
}

func (c *Core) current() *state {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// salvage replaces a state that is ahead of its failed store with what the store
// really holds, so that reads go on working and show nothing that was lost.
func (c *Core) salvage(ahead *state) {
	if !ahead.store.Failed() || ahead.salvaged || c.current() != ahead {
		return
	}
	st, err := c.load(ahead.store)
	if err != nil {
		c.config.Logger.Error("cannot read the state back after a storage failure", "cause", err)
		return
	}
	st.salvaged = true
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state == ahead {
		c.install(st)
	}
}

// install makes st the state, and wakes whoever waits on the old one. The caller holds the mutex.
func (c *Core) install(st *state) {
	c.state.catalog.Touch()
	c.state.replication.Wake()
	c.state = st
	c.announce()
}

// Changed returns a channel that is closed at the next durable change of any
// kind. To wait for a condition, take the channel first and then test it.
func (c *Core) Changed() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	return c.changed
}

func (c *Core) announce() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}
