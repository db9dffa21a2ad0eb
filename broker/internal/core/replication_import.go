package core

import (
	"cmp"
	"errors"
	"iter"
	"math"

	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/replica"
	"github.com/rivulet-streams/rivulet/internal/archive"
	"github.com/rivulet-streams/rivulet/stream"
)

// shipment is an archive that has been read and checked.
type shipment struct {
	options stream.Options
	topics  []*shippedTopic
}

type shippedTopic struct {
	archive.Topic
	parcels map[int32][]replica.Parcel
	cursors []catalog.Cursor
}

// Import adds what a stream lacks of an archive, all of it or none, and creates
// the stream if it is missing. Messages are placed as replication places them.
func (s *Session) Import(path string, entries iter.Seq2[archive.Entry, error]) (receipt archive.Receipt, err error) {
	// Whoever may not import is not worth the memory.
	err = s.core.view(func(st *state) error {
		_, err := s.destination(st, path, stream.Options{})
		return err
	})
	if err != nil {
		return receipt, err
	}
	shipped, err := unpack(entries, s.core.Now().UnixMilli())
	if err != nil {
		return receipt, err
	}
	err = s.core.update(func(st *state) (err error) {
		receipt, err = s.receive(st, path, shipped)
		return err
	})
	return receipt, err
}

func unpack(entries iter.Seq2[archive.Entry, error], now int64) (shipped shipment, _ error) {
	var t *shippedTopic
	count := 0
	for entry, err := range entries {
		switch e := entry.(type) {
		case archive.Stream:
			shipped.options = e.Options
		case archive.Topic:
			t = &shippedTopic{Topic: e, parcels: map[int32][]replica.Parcel{}}
			shipped.topics = append(shipped.topics, t)
		case archive.Batch:
			var parcel replica.Parcel
			parcel, err = replica.Unpack(e, now)
			t.parcels[e.Partition] = append(t.parcels[e.Partition], parcel)
		case archive.Cursor:
			if len(e.Group) > math.MaxInt16 || len(e.Metadata) > maxCursorMetadata {
				err = stream.Errorf(stream.ErrTooLarge, "a cursor in topic %s has a group of %d bytes and metadata of %d", t.Name, len(e.Group), len(e.Metadata))
			}
			t.cursors = append(t.cursors, catalog.Cursor{Group: string(e.Group), Partition: e.Partition, Offset: e.Offset, Metadata: string(e.Metadata)})
		}
		if count++; count > archive.MaxImportEntries {
			err = stream.Errorf(stream.ErrTooLarge, "one request can import at most %d entries", archive.MaxImportEntries)
		}
		if err != nil {
			return shipment{}, err
		}
	}
	return shipped, nil
}

// destination returns the stream at path, or the plan of it, if the caller may import into it.
func (s *Session) destination(st *state, path string, o stream.Options) (*catalog.Stream, error) {
	target, err := s.stream(st, path, nil)
	if errors.Is(err, stream.ErrStreamNotFound) {
		target, err = s.planStream(st, path, o)
	}
	if err != nil {
		return nil, err
	}
	if s.may(target, needProduce) && s.may(target, needConsume) && s.may(target, needTopic) {
		return target, nil
	}
	if target.ID == 0 {
		return nil, s.denied("would lack %s on %s, which would get its source's permissions", stream.CopyPerm, target.Path).
			WithFix("maprcli", "stream", "create", "-path", string(target.Path))
	}
	return nil, s.authorize(target, needCopy)
}

func (s *Session) receive(st *state, path string, shipped shipment) (receipt archive.Receipt, err error) {
	target, err := s.destination(st, path, shipped.options)
	plans := make([]*catalog.Topic, len(shipped.topics))
	for i := 0; i < len(plans) && err == nil; i++ {
		plans[i], err = replica.PlanCopy(target, s.User, shipped.topics[i].Topic)
		if len(shipped.topics[i].cursors) > 0 && st.catalog.CursorBytes() >= maxCursorBytes {
			err = cmp.Or(err, error(stream.Errorf(stream.ErrTooLarge, "cursors take up the broker's limit of %d MiB", maxCursorBytes>>20)))
		}
	}
	if err != nil {
		return receipt, err
	}

	if target.ID == 0 {
		s.putStream(st, target)
	}
	for i, t := range plans {
		if t.Planned() {
			t = st.catalog.PutTopic(t)
		}
		for index, parcels := range shipped.topics[i].parcels {
			receipt.Add(st.replication.Receive(t, index, parcels))
		}
		for _, cursor := range shipped.topics[i].cursors {
			receipt.Add(st.replication.ImportCursor(t, cursor))
		}
	}
	return receipt, nil
}
