package broker

import (
	"errors"

	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

// Fork starts another broker that holds what b holds now, copying no message.
// From then on the two are independent. If b keeps its data on disk, config
// needs a Dir that is new; if b keeps it in memory, it must have none.
func (b *Broker) Fork(config Config) (fork *Broker, _ error) {
	err := b.core.Fork(func(parent *store.Directory, from *store.Snapshot) (err error) {
		fork, err = start(config, func() (*store.Directory, error) { return parent.Fork(config.Dir) }, from)
		return err
	})
	if err != nil && fork != nil {
		return nil, errors.Join(err, fork.Close())
	}
	return fork, err
}
