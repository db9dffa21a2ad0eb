package core

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

type transactions struct{}

func (st *state) loadTransactions(*store.View) error { return nil }

func (c *Core) startTransactions() {}

// admitToTransaction is the last check before a transactional batch is appended,
// so it may stage. t may still be a plan.
func (s *Session) admitToTransaction(*state, *Produce, *catalog.Topic, int32, batch.Batch) error {
	return fmt.Errorf("%w: the producer has no transaction open", kerr.InvalidTxnState)
}

// forgetInTransactions is called just before a topic is deleted.
func (st *state) forgetInTransactions(*catalog.Topic) {}
