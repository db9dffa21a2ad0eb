package clients

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// nameForm is how the client under test spells its topic. The test itself
// always uses the full name, which shows that both reach one topic.
type nameForm string

const (
	fullName  nameForm = "full"
	plainName nameForm = "plain"
)

// stage is one run of a scenario, with a topic and a group of its own.
type stage struct {
	*testing.T
	broker *broker
	client client
	form   nameForm
	// label names the group, and is part of the topic's name.
	label string
}

// topicIn returns a topic whose plain name the broker's topic map sends to the stream.
func (s *stage) topicIn(p stream.Path) stream.Topic {
	return stream.Topic{Stream: p, Name: path.Base(string(p)) + "." + s.label}
}

func (s *stage) spell(topic stream.Topic) string {
	if s.form == plainName {
		return topic.Name
	}
	return topic.String()
}

func (s *stage) await(check func() error) {
	s.Helper()
	s.broker.Await(s.T, check)
}

func (s *stage) publish(topic stream.Topic, c codec, timeout time.Duration, messages []message) error {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), process.Patience)
	defer cancel()
	err := s.client.publish(ctx, publication{s.spell(topic), c, timeout, messages})
	if ctx.Err() != nil {
		s.Fatalf("the publish hung: %v", err)
	}
	return err
}

func (s *stage) create(topic stream.Topic, partitions int) {
	s.Helper()
	s.broker.maprcli(s.T, "stream", "topic", "create", "-path", string(topic.Stream), "-topic", topic.Name, "-partitions", strconv.Itoa(partitions))
}

// fill has the witness write one message to each partition.
func (s *stage) fill(topic stream.Topic, prefix string, partitions int) []message {
	s.Helper()
	messages := keyed(prefix, partitions)
	var records []*kgo.Record
	for i, m := range messages {
		records = append(records, &kgo.Record{Topic: topic.String(), Partition: int32(i), Key: m.keyBytes(), Value: []byte(m.value)})
	}
	check(s.T, s.broker.witness.ProduceSync(s.Context(), records...).FirstErr())
	return messages
}

// expectPartitions checks the count that maprcli lists; 0 means that the topic is not listed.
func (s *stage) expectPartitions(topic stream.Topic, want int) {
	s.Helper()
	if got := s.broker.partitions(s.T, topic); got != want {
		s.Fatalf("%s is listed with %d partitions, want %d", topic, got, want)
	}
}

// expectStored also checks the codec, because a client that doubts the
// broker's support for one silently stops compressing.
func (s *stage) expectStored(topic stream.Topic, c codec, want []message) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), process.Patience)
	defer cancel()
	records, err := s.broker.records(ctx, topic)
	check(s.T, err)
	var stored []message
	for _, r := range records {
		if got := allCodecs[r.Attrs.CompressionType()]; got != c {
			s.Fatalf("partition %d offset %d is stored with codec %s, want %s", r.Partition, r.Offset, got, c)
		}
		stored = append(stored, message{string(r.Key), string(r.Value)})
	}
	s.expectMessages("the topic holds", stored, want)
}

func (s *stage) expectMessages(what string, got, want []message) {
	s.Helper()
	sorted := func(messages []message) []message {
		return slices.SortedFunc(slices.Values(messages), func(a, b message) int {
			return cmp.Or(strings.Compare(a.value, b.value), strings.Compare(a.key, b.key))
		})
	}
	if !slices.Equal(sorted(got), sorted(want)) {
		s.Fatalf("%s %.20q, want %.20q", what, sorted(got), sorted(want))
	}
}

// awaitShares waits until the group's members hold so many partitions each.
func (s *stage) awaitShares(p protocol, want ...int) {
	s.Helper()
	s.await(func() error {
		got, err := s.broker.shares(s.Context(), s.label, p)
		if err == nil && !slices.Equal(got, want) {
			return fmt.Errorf("the members hold %v partitions, want %v", got, want)
		}
		return err
	})
}

// awaitCommits waits until the group's cursors add up to want.
func (s *stage) awaitCommits(topic stream.Topic, want int64) {
	s.Helper()
	s.await(func() error {
		cursors, err := s.broker.admin.FetchOffsets(s.Context(), s.label)
		var got int64
		cursors.Each(func(cursor kadm.OffsetResponse) {
			if _, name := stream.Split(cursor.Topic); name == topic.Name {
				got += max(0, cursor.At)
			}
		})
		if err == nil && got != want {
			return fmt.Errorf("the group has committed %d messages, want %d", got, want)
		}
		return err
	})
}
