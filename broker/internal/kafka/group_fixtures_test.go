package kafka_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/stream"
)

// groupStage is a broker with the stream /s, whose topics get two partitions
// unless they are given more, and the consumers of its group "g".
type groupStage struct {
	*rig

	mu      sync.Mutex
	changed chan struct{}
	// owners names the reader of each partition, and seen lists the values read.
	owners      map[int32]string
	seen        []string
	revocations map[string]int
}

func newGroupStage(t *testing.T) *groupStage {
	t.Parallel()
	s := &groupStage{
		rig:     openRig(t, brokertest.TopicMap("*:/s")),
		changed: make(chan struct{}), owners: map[int32]string{}, revocations: map[string]int{},
	}
	s.broker.CreateStream("/s", stream.Options{DefaultPartitions: new(2)})
	return s
}

// publishToEach puts "<label><partition>" in each of the first partitions of "t".
func (s *groupStage) publishToEach(label string, partitions int32) {
	s.Helper()
	producer := s.broker.Kafka(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.AllowAutoTopicCreation(), kgo.ProducerLinger(0))
	for p := range partitions {
		s.must(producer.ProduceSync(s.ctx, &kgo.Record{Topic: "t", Partition: p, Value: fmt.Append(nil, label, p)}).FirstErr())
	}
}

func (s *groupStage) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *groupStage) await(want string, state func() any) {
	s.Helper()
	for {
		s.mu.Lock()
		got, changed := fmt.Sprint(state()), s.changed
		s.mu.Unlock()
		if got == want {
			return
		}
		select {
		case <-changed:
		case <-s.ctx.Done():
			s.Fatalf("waited for %s, and last saw %s", want, got)
		}
	}
}

func (s *groupStage) awaitLoads(want string) {
	s.Helper()
	s.await(want, func() any {
		loads := map[string]int{}
		for _, name := range s.owners {
			loads[name]++
		}
		return loads
	})
}

func (s *groupStage) awaitSeen(want string) {
	s.Helper()
	s.await(want, func() any { return slices.Sorted(slices.Values(s.seen)) })
}

// consume runs a member that commits all it reads, until stop or the test's end.
// The test fails if two members ever hold one partition.
func (s *groupStage) consume(name, topic string, options ...kgo.Opt) (stop func()) {
	release := func(_ context.Context, _ *kgo.Client, given map[string][]int32) {
		s.change(func() {
			for _, partitions := range given {
				for _, p := range partitions {
					delete(s.owners, p)
					s.revocations[name]++
				}
			}
		})
	}
	consumer := s.broker.Kafka(append([]kgo.Opt{
		kgo.ClientID(name), kgo.ConsumerGroup("g"), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.HeartbeatInterval(20 * time.Millisecond), kgo.MetadataMinAge(10 * time.Millisecond), kgo.FetchMaxWait(50 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }),
		kgo.OnPartitionsRevoked(release), kgo.OnPartitionsLost(release),
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, given map[string][]int32) {
			s.change(func() {
				for _, partitions := range given {
					for _, p := range partitions {
						if owner := s.owners[p]; owner != "" {
							s.Errorf("%s got partition %d while %s had it", name, p, owner)
						}
						s.owners[p] = name
					}
				}
			})
		}),
	}, options...)...)
	ctx, cancel := context.WithCancel(s.ctx)
	var polling sync.WaitGroup
	polling.Go(func() {
		for ctx.Err() == nil {
			if records := consumer.PollFetches(ctx).Records(); len(records) > 0 {
				if err := consumer.CommitRecords(context.WithoutCancel(ctx), records...); err != nil {
					s.Errorf("%s could not commit: %v", name, err)
				}
				s.change(func() {
					for _, r := range records {
						s.seen = append(s.seen, string(r.Value))
					}
				})
			}
			consumer.AllowRebalance()
		}
	})
	stop = sync.OnceFunc(func() {
		cancel()
		polling.Wait()
		consumer.Close()
	})
	s.Cleanup(stop)
	return stop
}

func (w socket) topic(name string, allowCreation bool) kmsg.MetadataResponseTopic {
	w.Helper()
	return w.ask(12, &kmsg.MetadataRequest{
		Topics: []kmsg.MetadataRequestTopic{{Topic: &name}}, AllowAutoTopicCreation: allowCreation,
	}).(*kmsg.MetadataResponse).Topics[0]
}

func joinRequest(group string, topics ...string) *kmsg.JoinGroupRequest {
	subscription := kmsg.ConsumerMemberMetadata{Topics: topics}
	return &kmsg.JoinGroupRequest{
		Group: group, SessionTimeoutMillis: 60_000, RebalanceTimeoutMillis: 60_000, ProtocolType: "consumer",
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: subscription.AppendTo(nil)}},
	}
}

// joinAlone makes the connection the only member of "g", subscribed to "t".
func (w socket) joinAlone(version int16) (memberID string) {
	w.Helper()
	join := joinRequest("g", "t")
	joined := w.ask(version, join).(*kmsg.JoinGroupResponse)
	if version >= 4 {
		w.hasCode("the answer", joined.ErrorCode, kerr.MemberIDRequired)
		join.MemberID = joined.MemberID
		joined = w.ask(version, join).(*kmsg.JoinGroupResponse)
	}
	w.prints([]any{joined.ErrorCode, joined.Generation, joined.LeaderID, *joined.Protocol, len(joined.Members)}, []any{0, 1, joined.MemberID, "range", 1})
	synced := w.ask(version, &kmsg.SyncGroupRequest{
		Group: "g", MemberID: joined.MemberID, Generation: 1, ProtocolType: new("consumer"), Protocol: new("range"),
		GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: []byte("work")}},
	}).(*kmsg.SyncGroupResponse)
	w.prints([]any{synced.ErrorCode, string(synced.MemberAssignment)}, "[0 work]")
	return joined.MemberID
}

func (w socket) heartbeat(version int16, memberID string) int16 {
	w.Helper()
	return w.ask(version, &kmsg.HeartbeatRequest{Group: "g", MemberID: memberID, Generation: 1}).(*kmsg.HeartbeatResponse).ErrorCode
}

// offsets returns a group's committed offsets in some partitions of "t".
func (w socket) offsets(version int16, group string, partitions ...int32) (offsets []int64) {
	w.Helper()
	resp := w.ask(version, &kmsg.OffsetFetchRequest{
		Group: group, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: "t", Partitions: partitions}},
		Groups: []kmsg.OffsetFetchRequestGroup{{Group: group, MemberEpoch: -1, Topics: []kmsg.OffsetFetchRequestGroupTopic{
			{Topic: "t", TopicID: w.topic("t", false).TopicID, Partitions: partitions},
		}}},
	}).(*kmsg.OffsetFetchResponse)
	if version >= 8 {
		for _, p := range resp.Groups[0].Topics[0].Partitions {
			offsets = append(offsets, p.Offset)
		}
		return offsets
	}
	for _, p := range resp.Topics[0].Partitions {
		offsets = append(offsets, p.Offset)
	}
	return offsets
}
