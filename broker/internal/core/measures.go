package core

import (
	"slices"

	"github.com/rivulet-streams/rivulet/stream"
)

// Measures are the sizes and lags in the streams on which a caller has any
// permission, at one moment and in no order.
type Measures struct {
	Streams int
	Topics  []TopicMeasure
	// Lags has an entry for each cursor.
	Lags []LagMeasure
}

// TopicMeasure sums a topic's partitions.
type TopicMeasure struct {
	Topic      stream.Topic
	Partitions int32
	// Start and End are sums of offsets.
	Start, End int64
	stream.Sizes
}

// LagMeasure is how many live offsets of a partition a group has not committed.
type LagMeasure struct {
	Group   string
	Topic   stream.Topic
	Offsets int64
}

// Measure reads nothing from the disk, unless messages have just expired.
func (s *Session) Measure() (m Measures, err error) {
	err = s.core.viewLive(allTopics, func(st *state) error {
		m = Measures{}
		for target := range st.catalog.Streams() {
			if !s.may(target, needAny) {
				continue
			}
			m.Streams++
			m.Topics = slices.Grow(m.Topics, target.TopicCount())
			for t := range target.Topics() {
				sum := TopicMeasure{Topic: t.Name(), Partitions: t.Partitions()}
				for _, log := range t.Logs() {
					e := log.Extent()
					sum.Start, sum.End, sum.Sizes = sum.Start+e.Start, sum.End+e.High, sum.Add(e.Sizes)
				}
				m.Topics = append(m.Topics, sum)
			}
			for cursor := range target.Cursors(stream.Filter{}) {
				if t, err := target.Topic(cursor.Topic.Name); err == nil {
					m.Lags = append(m.Lags, LagMeasure{cursor.Group, cursor.Topic, unread(t.Extent(cursor.Partition), cursor.Offset)})
				}
			}
		}
		return nil
	})
	return m, err
}

// JournalBytes returns the size of the journal's files, with the space that has yet to be reclaimed.
func (c *Core) JournalBytes() (int64, error) { return c.current().store.Size() }
