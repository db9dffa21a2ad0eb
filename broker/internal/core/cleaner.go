package core

import (
	"context"
	"errors"
	"time"

	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

const cleanEvery = time.Second

// effort says how much a round of cleaning does.
type effort int

const (
	// routine does what is worth its cost.
	routine effort = iota
	// thorough also compacts all that may be compacted.
	thorough
	// purging also returns as much space as it can.
	purging
)

// cleaning is the cleaner's memory of a store. maintenance guards it.
type cleaning struct {
	// overhead is the journal's size beyond its live batches just after the last
	// reclaiming. Only what has died since makes another worthwhile.
	overhead int64
}

func (c *Core) cleanPeriodically() {
	ticker := time.NewTicker(cleanEvery)
	defer ticker.Stop()
	var reported string
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-ticker.C:
		}
		if err := c.clean(c.ctx, allTopics, routine); err != nil && c.ctx.Err() == nil && c.Err() == nil && err.Error() != reported {
			reported = err.Error()
			c.config.Logger.Error("cleaning failed", "cause", err)
		}
	}
}

// clean applies retention, producer expiry and compaction to the topics in a
// scope, and then returns the journal's dead space.
func (c *Core) clean(ctx context.Context, in scope, how effort) error {
	c.maintenance.Lock()
	defer c.maintenance.Unlock()
	if err := c.expire(in); err != nil {
		return err
	}
	var compactable []overdue
	var now int64
	err := c.update(func(st *state) error {
		topics, err := in(st)
		if err != nil {
			return err
		}
		now = st.now()
		for t := range topics {
			for _, log := range t.Logs() {
				policy := &t.Behaviour().Policy
				log.Unindex()
				log.ExpireProducers(policy, now)
				if log.Compactable(policy, now, how >= thorough) {
					compactable = append(compactable, overdue{st, log, policy})
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Damage in one partition must not keep the others from being cleaned.
	for _, d := range compactable {
		err = errors.Join(err, d.log.Compact(ctx, d.policy, now, how >= thorough))
	}
	return errors.Join(err, c.reclaim(c.current(), how == purging))
}

// reclaim scans the whole index, so it waits until enough has died to pay for that.
func (c *Core) reclaim(st *state, all bool) error {
	live, dead, err := c.measure(st)
	if err != nil || !all && dead-st.cleaning.overhead < max(st.store.SegmentSize, live/4) {
		st.cleaning.overhead = min(st.cleaning.overhead, dead)
		return err
	}
	err = st.store.Reclaim(all, func(b store.Located) bool {
		t := st.catalog.TopicByID(b.Partition.Topic)
		return t != nil && b.LastOffset >= t.Extent(b.Partition.Partition).Start
	})
	if err != nil {
		return err
	}
	_, st.cleaning.overhead, err = c.measure(st)
	return err
}

// measure splits the journal's size into live batches and all else.
func (c *Core) measure(st *state) (live, dead int64, err error) {
	size, err := st.store.Size()
	c.mu.Lock()
	defer c.mu.Unlock()
	for t := range st.catalog.Topics() {
		live += sizesOf(t).Physical
	}
	return live, size - live, err
}
