package core

import (
	"slices"

	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/partition"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

// maxLookAhead is the most index entries that a lane holds.
const maxLookAhead = 256

// lane is what is left to read of one partition.
type lane struct {
	Span
	extent Extent
	// ahead describes the next batches, in the order that they will be read.
	ahead []store.Indexed
	// stride is how many offsets the next look ahead covers.
	stride int64
}

// lanesOf returns one partition of a topic that the caller may consume, or all.
func (s *Session) lanesOf(topic string, only *int32) (lanes []*lane, from *store.Store, err error) {
	find := func(st *state) (*catalog.Topic, error) { return s.topic(st, topic, needConsume) }
	err = s.core.viewLive(oneTopic(find), func(st *state) error {
		t, err := find(st)
		if err == nil && only != nil {
			err = t.CheckPartition(*only)
		}
		if err != nil {
			return err
		}
		lanes, from = nil, st.store
		for index := range t.Partitions() {
			if e := t.Extent(index); only == nil || *only == index {
				lanes = append(lanes, &lane{Span: Span{index, e.Start, e.High}, extent: e, stride: 1})
			}
		}
		return nil
	})
	return lanes, from, err
}

// lookAhead finds the lane's next batches, unless it has some or is at its end.
//
// The index is only read forwards, and compaction leaves gaps of any size, so
// it tries a window of offsets that doubles until that would hold too many.
func (l *lane) lookAhead(v *store.View, backwards bool) error {
	for len(l.ahead) == 0 && l.From < l.To {
		stride := min(l.stride, l.To-l.From)
		from, to := l.From, l.From+stride
		if backwards {
			from, to = l.To-stride, l.To
		}
		var found []store.Indexed
		err := v.Batches(l.extent.ID, from, func(b store.Indexed) bool {
			if b.BaseOffset < to {
				found = append(found, b)
			}
			return b.LastOffset+1 < to && len(found) <= maxLookAhead
		})
		switch {
		case err != nil:
			return err
		case len(found) > maxLookAhead:
			l.stride = stride / 2
			continue
		case len(found) > 0:
			l.ahead = found
		case backwards:
			l.To = from
		default:
			l.From = to
		}
		if backwards {
			slices.Reverse(l.ahead)
		}
		if len(found) <= maxLookAhead/2 {
			l.stride = stride * 2
		}
	}
	return nil
}

// seek returns the nearest place in a partition to an offset, or if there is
// none to a time, which may be [Earliest] or [Latest].
func seek(v *store.View, e Extent, offset *int64, millis int64) (int64, error) {
	switch {
	case offset != nil:
		return min(max(*offset, e.Start), e.High), nil
	case millis == Earliest:
		return e.Start, nil
	case millis == Latest:
		return e.High, nil
	}
	found, err := e.AtTime(v, millis, e.High)
	if found == partition.NotFound {
		return e.High, err
	}
	return found.Offset, err
}
