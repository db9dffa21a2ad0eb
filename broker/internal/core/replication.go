package core

import (
	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

type replication struct{}

func (st *state) loadReplication(*store.View) error { return nil }

func (c *Core) startReplication() {}

// forgetReplication is called just before a stream is deleted.
func (st *state) forgetReplication(*catalog.Stream) {}
