package core

import (
	"errors"

	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

// forkSnapshot names the snapshot that forks start from. No user can choose the name.
const forkSnapshot = ""

// forkBase is that snapshot, which serves until the state changes. maintenance guards it.
type forkBase struct {
	snapshot *store.Snapshot
	stale    <-chan struct{}
}

// Fork calls start with the broker's directory and a snapshot of its present
// state, which lasts until start returns.
func (c *Core) Fork(start func(*store.Directory, *store.Snapshot) error) error {
	return c.maintain(func() error {
		select {
		case <-c.forkBase.stale:
			if err := c.dropForkBase(); err != nil {
				return err
			}
		default:
		}
		if c.forkBase.snapshot == nil {
			stale := c.Changed()
			snapshot, err := c.save(forkSnapshot)
			if err != nil {
				return err
			}
			c.forkBase = forkBase{&snapshot, stale}
		}
		err := start(c.dir, c.forkBase.snapshot)
		if !c.dir.InMemory() {
			// On disk it would outlast the broker, and hold space that no user can see.
			err = errors.Join(err, c.dropForkBase())
		}
		return err
	})
}

func (c *Core) dropForkBase() error {
	snapshot := *c.forkBase.snapshot
	c.forkBase = forkBase{}
	return c.dir.Delete(snapshot)
}
