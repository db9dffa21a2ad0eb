package client

import (
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Header is a key and a value that travel with a message. A message keeps its
// headers in order, and a key may repeat.
type Header = kgo.RecordHeader

// Message is what a [Producer] publishes.
type Message struct {
	// Topic is a full or a plain name.
	Topic string
	// Key, if not nil, chooses the partition by the murmur2 hash that Kafka's
	// Java client uses. Messages without one fill one partition after another.
	Key []byte
	// Value is nil for a tombstone.
	Value   []byte
	Headers []Header
	// Timestamp is the present time if zero. It is kept to the millisecond.
	Timestamp time.Time
	// Partition, if set, overrides the key's choice: Partition: new(int32(2)).
	Partition *int32
}

// Record is a message as a [Consumer] reads it. It belongs to the reader.
type Record struct {
	// Topic is spelled as in the subscription, after any default stream.
	Topic      string
	Partition  int32
	Offset     int64
	Key, Value []byte
	Headers    []Header
	Timestamp  time.Time
}

// Position returns the place of r in its topic.
func (r Record) Position() Position { return Position{r.Topic, r.Partition, r.Offset} }

// Position is the place of a message.
type Position struct {
	Topic     string
	Partition int32
	Offset    int64
}

func (p Position) String() string { return fmt.Sprintf("%s[%d]@%d", p.Topic, p.Partition, p.Offset) }

// TopicPartition names one partition of a topic.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// Offsets that [Consumer.Seek] accepts besides exact ones.
const (
	// Beginning is the oldest message that has not expired.
	Beginning int64 = -2
	// End is the next message to be published.
	End int64 = -1
)
