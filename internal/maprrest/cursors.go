package maprrest

import (
	"strconv"
	"strings"
	"time"

	"github.com/rivulet-streams/rivulet/stream"
)

// Cursor is a record of "stream cursor list", where MapR quotes the numbers.
type Cursor struct {
	Group          string        `json:"consumergroup"`
	Topic          string        `json:"topic"`
	Partition      int32         `json:"partitionid,string"`
	ProducerOffset int64         `json:"produceroffset,string"`
	Committed      int64         `json:"committedoffset,string"`
	ProducerTime   Time          `json:"producertimestamp"`
	ConsumerTime   Time          `json:"consumertimestamp"`
	Lag            stream.Millis `json:"consumerlagmillis,string"`
}

// FromCursor returns the record of c.
func FromCursor(c stream.Cursor) Cursor {
	return Cursor{c.Group, c.Topic, c.Partition, c.ProducerOffset, c.Committed, Time(c.ProducerTime), Time(c.ConsumerTime), c.Lag()}
}

// Value undoes [FromCursor].
func (r Cursor) Value() stream.Cursor {
	return stream.Cursor{
		Group: r.Group, Topic: r.Topic, Partition: r.Partition, ProducerOffset: r.ProducerOffset, Committed: r.Committed,
		ProducerTime: time.Time(r.ProducerTime), ConsumerTime: time.Time(r.ConsumerTime),
	}
}

// Assignment is a record of "stream assign list -detail".
type Assignment struct {
	Group      string        `json:"consumergroup"`
	Topic      string        `json:"topic"`
	Generation int32         `json:"assignseqnum"`
	MemberID   string        `json:"consumerguid"`
	ClientID   string        `json:"consumer"`
	Host       string        `json:"consumerip"`
	Partitions PartitionList `json:"assignment"`
}

// FromAssignment returns the record of a.
func FromAssignment(a stream.Assignment) Assignment {
	return Assignment{a.Group, a.Topic, a.Generation, a.MemberID, a.ClientID, a.Host, a.Partitions}
}

// Value undoes [FromAssignment].
func (r Assignment) Value() stream.Assignment {
	return stream.Assignment{
		Group: r.Group, Topic: r.Topic, Generation: r.Generation, MemberID: r.MemberID, ClientID: r.ClientID, Host: r.Host, Partitions: r.Partitions,
	}
}

// PartitionList is written as one string, such as "0,2".
type PartitionList []int32

// MarshalText implements [encoding.TextMarshaler].
func (l PartitionList) MarshalText() (text []byte, _ error) {
	for i, id := range l {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(id), 10)
	}
	return text, nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (l *PartitionList) UnmarshalText(text []byte) error {
	for word := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' }) {
		id, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			return err
		}
		*l = append(*l, int32(id))
	}
	return nil
}
