package client_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

func member(topic string) client.Subscription {
	return client.Subscription{Topics: []string{topic}, Group: "g"}
}

// unread returns what a new member of the group would be given.
func (s scene) unread(topic string) []string {
	s.Helper()
	subscription := member(topic)
	subscription.UntilEnd = true
	consumer := s.Consumer(subscription)
	defer consumer.Close()
	return s.rest(consumer)
}

func TestCommitCoversExactlyWhatWasRead(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		s.Publish("t", "a", "b", "c", "d")
		consumer := s.Consumer(member("t"))
		s.expect(consumer, "a", "b")
		s.ok(consumer.Commit(s.ctx))
		s.expect(consumer, "c")
		s.ok(consumer.Close())
		s.same(s.unread("/default:t"), "c", "d")

		rewinder := s.Consumer(member("t"))
		s.ok(rewinder.Seek(s.ctx, client.Position{Topic: "t", Offset: 1}))
		s.ok(rewinder.Commit(s.ctx))
		s.ok(rewinder.Close())
		s.same(s.unread("t"), "b", "c", "d")

		s.refused(s.Consumer(reading("t")).Commit(s.ctx), stream.ErrInvalid)
	})
}

func TestAutoCommitCommitsAtClose(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		s.Publish("t", "a", "b", "c")
		subscription := member("t")
		subscription.AutoCommit = true
		consumer := s.Consumer(subscription)
		s.expect(consumer, "a", "b")
		s.ok(consumer.Close())
		s.same(s.unread("t"), "c")
	})
}

func TestRebalanceHandsOverWithoutLoss(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		for partition := range int32(3) {
			s.sendTo("/s:t", partition, "a", "b")
		}
		assigned, revoked := make(chan []client.TopicPartition, 8), make(chan []client.TopicPartition, 8)
		await := func(events chan []client.TopicPartition) []client.TopicPartition {
			s.Helper()
			select {
			case partitions := <-events:
				return partitions
			case <-s.ctx.Done():
				s.Fatal("the callback was not called")
				return nil
			}
		}
		subscription := member("/s:t")
		subscription.AutoCommit = true
		subscription.OnAssigned = func(_ context.Context, _ *client.Consumer, p []client.TopicPartition) { assigned <- p }
		subscription.OnRevoked = func(_ context.Context, _ *client.Consumer, p []client.TopicPartition) { revoked <- p }

		first := s.Consumer(subscription)
		if all := await(assigned); len(all) != 3 {
			s.Fatalf("the only member was given %v", all)
		}
		var inHand client.Record
		for range 6 {
			inHand = s.next(first)
		}
		second := s.Consumer(subscription)
		moved := await(revoked)
		if gained := await(assigned); !slices.Equal(gained, moved) || len(moved) != 1 || len(first.Assignment()) != 2 {
			s.Fatalf("%v was revoked, %v assigned and %v kept", moved, gained, first.Assignment())
		}
		s.sendTo("/s:t", moved[0].Partition, "c")
		if inHand.Partition == moved[0].Partition {
			s.expect(second, "b") // The first member may not have finished with it.
		}
		s.expect(second, "c")
	})
}

func TestCallbacksMaySeekAndCommit(t *testing.T) {
	s := newScene(t)
	s.Publish("t", "a", "b", "c", "d")
	subscription := member("t")
	subscription.OnAssigned = func(ctx context.Context, c *client.Consumer, partitions []client.TopicPartition) {
		if err := c.Seek(ctx, client.Position{Topic: partitions[0].Topic, Offset: 2}); err != nil {
			t.Error(err)
		}
	}
	subscription.OnRevoked = func(ctx context.Context, c *client.Consumer, _ []client.TopicPartition) {
		if err := c.Commit(ctx); err != nil {
			t.Error(err)
		}
	}
	consumer := s.Consumer(subscription)
	s.expect(consumer, "c")
	s.ok(consumer.Close())
	s.same(s.unread("t"), "d")
}

func TestAGroupMissesNothingInAPartitionThatWasQuiet(t *testing.T) {
	s := newScene(t)
	for _, start := range []string{"end", "time"} {
		topic := "/s:" + start
		sendAt := func(partition int32, value string, at int64) {
			s.send(client.Message{Topic: topic, Partition: &partition, Value: []byte(value), Timestamp: time.Unix(at, 0)})
		}
		join := func(at int64) *client.Consumer {
			subscription := member(topic)
			if subscription.FromEnd = start == "end"; !subscription.FromEnd {
				subscription.Since = time.Unix(at, 0)
			}
			return s.Consumer(subscription)
		}
		sendAt(1, "too early", 1)
		first := join(2)
		sendAt(0, "read", 3)
		s.expect(first, "read")
		s.ok(first.Commit(s.ctx))
		s.ok(first.Close())

		sendAt(1, "between members", 4)
		second := join(5)
		sendAt(1, "later", 6)
		s.expect(second, "between members", "later")
		s.ok(second.Close())
	}
}
