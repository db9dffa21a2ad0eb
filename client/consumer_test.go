package client_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

func reading(topics ...string) client.Subscription { return client.Subscription{Topics: topics} }

// fetched tells when a stock client has had its first answer to a Fetch.
type fetched chan struct{}

func (f fetched) OnBrokerRead(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	if key == 1 {
		select {
		case f <- struct{}{}:
		default:
		}
	}
}

func TestReadersCreateNothingAndGetTheFirstMessage(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		alone := s.Consumer(reading("/s:t"))
		member := s.Consumer(client.Subscription{Topics: []string{"/s:t"}, Group: "g", FromEnd: true})
		waiting := make(fetched, 1)
		stock := s.Kafka(kgo.ConsumeTopics("/s:t"), kgo.AllowAutoTopicCreation(), kgo.FetchMaxWait(10*time.Millisecond), kgo.WithHooks(waiting))
		select {
		case <-waiting:
		case <-s.ctx.Done():
			s.Fatal("the stock client never fetched")
		}
		if topics := s.topics("/s"); len(topics) != 0 {
			s.Fatalf("reading made %v", topics)
		}
		s.Publish("/s:t", "first")
		s.expect(alone, "first")
		s.expect(member, "first")
		if records := stock.PollFetches(s.ctx).Records(); len(records) != 1 {
			s.Fatalf("the stock client read %v", records)
		}
	})
}

func TestBadSubscriptionsAreRefused(t *testing.T) {
	s := newScene(t)
	for name, c := range map[string]struct {
		user         string
		subscription client.Subscription
		want         error
	}{
		"nothing":              {"", client.Subscription{}, stream.ErrInvalid},
		"no stream":            {"", reading("/s:t", "/none:t"), stream.ErrStreamNotFound},
		"pattern of no stream": {"", client.Subscription{Patterns: []string{"/none:.*"}}, stream.ErrStreamNotFound},
		"bad regex":            {"", client.Subscription{Patterns: []string{"/s:("}}, stream.ErrInvalid},
		"pattern of no topic":  {"", client.Subscription{Patterns: []string{"/s"}}, stream.ErrInvalid},
		"bad name":             {"", reading("a b"), stream.ErrInvalid},
		"commits of no group":  {"", client.Subscription{Topics: []string{"t"}, AutoCommit: true}, stream.ErrInvalid},
		"denied":               {"mallory", reading("/s:t"), stream.ErrDenied},
	} {
		if _, err := client.NewConsumer(s.ctx, s.As(c.user).ClientConfig(), c.subscription); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestPatternsMatchWholeNamesInOneStream(t *testing.T) {
	s := newScene(t, brokertest.TopicMap("cpu1:/s"))
	s.CreateStream("/s2", stream.Options{})
	for _, topic := range []string{"cpu1", "/s:cpu2", "/s:cpu2x", "/s:xcpu2", "/s2:cpu3", "cpu4"} {
		s.Publish(topic, "")
	}
	for _, c := range []struct {
		subscription client.Subscription
		want         []string
	}{
		{client.Subscription{Patterns: []string{`/s:cpu\d`}}, []string{"/s:cpu1", "/s:cpu2"}},
		{client.Subscription{Patterns: []string{`/s:(?:cpu2|cpu2x)`}}, []string{"/s:cpu2", "/s:cpu2x"}},
		{client.Subscription{Patterns: []string{`cpu.`}}, []string{"cpu1", "cpu4"}},
		{client.Subscription{Patterns: []string{`/default:.*`, `/s2:^cpu.*`}}, []string{"/default:cpu4", "/s2:cpu3"}},
		{client.Subscription{Topics: []string{"cpu1", "/s:cpu1"}, Patterns: []string{`/s:cpu1`}}, []string{"cpu1"}},
	} {
		c.subscription.UntilEnd = true
		var got []string
		for record, err := range s.Consumer(c.subscription).Records(s.ctx) {
			s.ok(err)
			got = append(got, record.Topic)
		}
		slices.Sort(got)
		s.same(got, c.want...)
	}
}

func TestConsumerFollowsChangesToItsTopics(t *testing.T) {
	for _, group := range []string{"", "g"} {
		t.Run("group="+group, func(t *testing.T) {
			inMemoryAndOnDisk(t, func(s scene) {
				s.Publish("/s:t1", "before")
				consumer := s.Consumer(client.Subscription{Patterns: []string{"/s:t.*"}, Group: group, FromEnd: true})
				s.sendTo("/s:t1", 0, "after")
				s.expect(consumer, "after")

				s.sendTo("/s:t2", 1, "new topic")
				s.expect(consumer, "new topic")

				s.ok(s.Admin().EditTopic(s.ctx, "/s", "t2", stream.TopicOptions{Partitions: new(4)}))
				s.sendTo("/s:t2", 3, "new partition")
				s.expect(consumer, "new partition")

				s.ok(s.Admin().DeleteTopic(s.ctx, "/s", "t1"))
				s.sendTo("/s:t1", 0, "made", "once", "more")
				s.expect(consumer, "made", "once", "more")

				s.ok(s.Admin().DeleteStream(s.ctx, "/s"))
				_, err := consumer.Next(s.ctx)
				s.refused(err, stream.ErrStreamNotFound)
				s.CreateStream("/s", stream.Options{})
				s.sendTo("/s:t1", 0, "back")
				s.expect(consumer, "back")
			})
		})
	}
}

func TestSeek(t *testing.T) {
	for _, group := range []string{"", "g"} {
		t.Run("group="+group, func(t *testing.T) {
			inMemoryAndOnDisk(t, func(s scene) {
				for i, value := range []string{"a", "b", "c", "d"} {
					s.send(client.Message{Topic: "/s:t", Partition: new(int32(1)), Value: []byte(value), Timestamp: time.Unix(int64(100+10*i), 0)})
				}
				consumer := s.Consumer(client.Subscription{Topics: []string{"/s:t"}, Group: group})
				seek := func(offset int64) error {
					return consumer.Seek(s.ctx, client.Position{Topic: "/s:t", Partition: 1, Offset: offset})
				}
				s.ok(seek(2))
				s.expect(consumer, "c")
				s.ok(seek(client.Beginning))
				s.expect(consumer, "a", "b")

				positions, err := consumer.OffsetsAt(s.ctx, time.Unix(105, 0))
				s.ok(err)
				s.ok(consumer.Seek(s.ctx, positions...))
				s.expect(consumer, "b")

				for _, offset := range []int64{client.End, 1000} {
					s.ok(seek(offset))
					s.sendTo("/s:t", 1, "new")
					s.expect(consumer, "new")
				}
				s.refused(seek(-3), stream.ErrInvalid)
				s.refused(consumer.Seek(s.ctx, client.Position{Topic: "/s:t", Partition: 3}), stream.ErrNotFound)

				since := client.Subscription{Topics: []string{"/s:t"}, Since: time.Unix(120, 0), UntilEnd: true}
				s.same(s.rest(s.Consumer(since)), "c", "d", "new", "new")
			})
		})
	}
}

func TestUntilEndStopsWhereTheTopicStood(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		s.same(s.Values("/s:absent"))
		s.sendTo("/s:t", 0, "zero")
		s.sendTo("/s:t", 2, "two")
		consumer := s.Consumer(client.Subscription{Topics: []string{"/s:t"}, Partitions: []int32{1, 2}, UntilEnd: true})
		s.sendTo("/s:t", 2, "late")
		s.same(s.rest(consumer), "two")
		_, err := consumer.Next(s.ctx)
		s.refused(err, io.EOF)
	})
}

func TestUntilEndPassesOverAbortedMessages(t *testing.T) {
	s := newScene(t)
	s.Publish("t", "plain")
	begin := func(id string) *kgo.Client {
		kafka := s.Kafka(kgo.TransactionalID(id))
		s.ok(kafka.BeginTransaction())
		s.ok(kafka.ProduceSync(s.ctx, &kgo.Record{Topic: "t", Value: []byte(id)}).FirstErr())
		return kafka
	}
	// The open transaction ends what can be read just after an aborted message,
	// and before its marker.
	aborted, open := begin("aborted"), begin("open")
	s.ok(aborted.EndTransaction(s.ctx, kgo.TryAbort))
	s.same(s.Values("t"), "plain")
	s.same(s.rest(s.Consumer(client.Subscription{Topics: []string{"t"}, UntilEnd: true, Uncommitted: true})), "plain", "aborted", "open")
	s.ok(open.EndTransaction(s.ctx, kgo.TryCommit))
	s.same(s.Values("t"), "plain", "open")
}

func TestRecordsEndsWithItsContextOrClose(t *testing.T) {
	s := newScene(t)
	s.Publish("t", "only")
	consumer := s.Consumer(reading("t"))
	ctx, cancel := context.WithCancel(s.ctx)
	var outcomes []error
	for _, err := range consumer.Records(ctx) {
		outcomes = append(outcomes, err)
		cancel()
	}
	if cancel(); !slices.Equal(outcomes, []error{nil, context.Canceled}) {
		t.Fatalf("the loop saw %v", outcomes)
	}
	go consumer.Close()
	s.same(s.rest(consumer))
}
