package kafka_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/stream"
)

func forEachGroupProtocol(t *testing.T, test func(s *groupStage, protocol ...kgo.Opt)) {
	t.Parallel()
	for name, protocol := range map[string][]kgo.Opt{
		"eager":       {kgo.Balancers(kgo.RangeBalancer())},
		"cooperative": {kgo.Balancers(kgo.CooperativeStickyBalancer())},
		"uniform":     {kgo.ServerSideBalancer()},
		"range":       {kgo.ServerSideBalancer(), kgo.Balancers(kgo.RangeBalancer())},
	} {
		t.Run(name, func(t *testing.T) { test(newGroupStage(t), protocol...) })
	}
}

func TestGroupSharesPartitionsAndResumes(t *testing.T) {
	forEachGroupProtocol(t, func(s *groupStage, protocol ...kgo.Opt) {
		s.createTopic("t", 4, nil)
		s.publishToEach("a", 4)
		stopFirst := s.consume("first", "t", protocol...)
		s.awaitSeen("[a0 a1 a2 a3]")
		s.consume("second", "t", protocol...)
		s.awaitLoads("map[first:2 second:2]")
		s.publishToEach("b", 4)
		s.awaitSeen("[a0 a1 a2 a3 b0 b1 b2 b3]")
		stopFirst()
		s.awaitLoads("map[second:4]")
		s.publishToEach("c", 4)
		s.awaitSeen("[a0 a1 a2 a3 b0 b1 b2 b3 c0 c1 c2 c3]")

		assignments, err := s.broker.Admin().Assignments(s.ctx, "/s", stream.Filter{Group: "g", Topic: "t", Partition: new(int32(3))})
		s.must(err)
		s.prints([]any{len(assignments), assignments[0].ClientID, assignments[0].Partitions}, "[1 second [0 1 2 3]]")
	})
}

func TestStaticMemberRestartsUnnoticed(t *testing.T) {
	forEachGroupProtocol(t, func(s *groupStage, protocol ...kgo.Opt) {
		s.createTopic("t", 2, nil)
		s.consume("steady", "t", protocol...)
		s.awaitLoads("map[steady:2]")
		static := append([]kgo.Opt{kgo.InstanceID("one")}, protocol...)
		stop := s.consume("before", "t", static...)
		s.awaitLoads("map[before:1 steady:1]")
		var revoked int
		s.change(func() { revoked = s.revocations["steady"] })
		stop()
		s.consume("after", "t", static...)
		s.awaitLoads("map[after:1 steady:1]")
		s.await(fmt.Sprint(revoked), func() any { return s.revocations["steady"] })
	})
}

func TestTwoSpellingsDeliverEachMessageOnce(t *testing.T) {
	forEachGroupProtocol(t, func(s *groupStage, protocol ...kgo.Opt) {
		s.createTopic("t", 2, nil)
		stopPlain := s.consume("plain", "t", protocol...)
		s.awaitLoads("map[plain:2]")
		s.consume("full", "/s:t", protocol...)
		s.broker.AwaitMembers("g", 2)
		s.publishToEach("a", 2)
		s.awaitSeen("[a0 a1]")
		stopPlain()
		s.awaitLoads("map[full:2]")
		s.publishToEach("b", 2)
		s.awaitSeen("[a0 a1 b0 b1]")
	})
}

func TestWaitingGroupGetsEveryPartitionOfALargerTopic(t *testing.T) {
	forEachGroupProtocol(t, func(s *groupStage, protocol ...kgo.Opt) {
		s.consume("early", "t", append([]kgo.Opt{kgo.AllowAutoTopicCreation()}, protocol...)...)
		s.awaitLoads("map[early:2]")
		topics, err := s.broker.Admin().Topics(s.ctx, "/s")
		s.must(err)
		s.prints(topics, "[]")
		s.createTopic("t", 4, nil)
		s.publishToEach("a", 4)
		s.awaitSeen("[a0 a1 a2 a3]")
	})
}

func TestServerSidePatternPicksUpNewTopics(t *testing.T) {
	s := newGroupStage(t)
	s.broker.Publish("t-old", "old")
	s.broker.Publish("other", "unwanted")
	consumer := s.broker.Kafka(kgo.ConsumerGroup("g"), kgo.ServerSideBalancer(), kgo.ConsumeRegex(), kgo.ConsumeTopics("^t-.*$"),
		kgo.MetadataMinAge(10*time.Millisecond), kgo.FetchMaxWait(50*time.Millisecond))
	s.prints(string(consumer.PollFetches(s.ctx).Records()[0].Value), "old")
	s.broker.Publish("t-new", "new")
	s.prints(string(consumer.PollFetches(s.ctx).Records()[0].Value), "new")
}

func TestApplicationRollsBetweenProtocols(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 2, nil)
	kind := func() string {
		return s.dialAs("admin").ask(5, &kmsg.ListGroupsRequest{}).(*kmsg.ListGroupsResponse).Groups[0].GroupType
	}
	s.consume("classic", "t")
	s.awaitLoads("map[classic:2]")
	stop := s.consume("modern", "t", kgo.ServerSideBalancer())
	s.awaitLoads("map[classic:1 modern:1]")
	s.publishToEach("a", 2)
	s.awaitSeen("[a0 a1]")
	s.prints(kind(), "consumer")
	stop()
	s.awaitLoads("map[classic:2]")
	s.prints(kind(), "classic")
}

func TestGroupRequestsAtEveryVersion(t *testing.T) {
	t.Parallel()
	for v := range int16(11) {
		t.Run(fmt.Sprint(v), func(t *testing.T) {
			s := newGroupStage(t)
			s.createTopic("t", 2, nil)
			w := s.dialAs("old")
			found := w.ask(v, &kmsg.FindCoordinatorRequest{CoordinatorKey: "g", CoordinatorKeys: []string{"g"}}).(*kmsg.FindCoordinatorResponse)
			if v >= 4 {
				found.Host, found.Port = found.Coordinators[0].Host, found.Coordinators[0].Port
			}
			s.prints(fmt.Sprintf("%s:%d", found.Host, found.Port), s.broker.Addr())

			id := w.joinAlone(v)
			s.hasCode("the answer", w.heartbeat(v, id), nil)
			described := w.ask(v, &kmsg.DescribeGroupsRequest{Groups: []string{"g", "none"}}).(*kmsg.DescribeGroupsResponse).Groups
			s.prints([]any{described[0].State, described[0].Protocol, described[0].Members[0].ClientHost, described[1].State}, "[Stable range /127.0.0.1 Dead]")
			s.prints(described[1].ErrorCode != 0, v >= 6)
			s.hasCode("the answer", w.ask(v, &kmsg.DeleteGroupsRequest{Groups: []string{"g"}}).(*kmsg.DeleteGroupsResponse).Groups[0].ErrorCode, kerr.NonEmptyGroup)

			// Version 0 names no member, so it can commit only to an empty group.
			commit := func() int16 {
				return w.ask(v, &kmsg.OffsetCommitRequest{Group: "g", MemberID: id, Generation: 1, Topics: []kmsg.OffsetCommitRequestTopic{{
					Topic: "t", TopicID: w.topic("t", false).TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: 1, Offset: 7}},
				}}}).(*kmsg.OffsetCommitResponse).Topics[0].Partitions[0].ErrorCode
			}
			s.prints(commit() == 0, v > 0)
			leave := &kmsg.LeaveGroupRequest{Group: "g", MemberID: id, Members: []kmsg.LeaveGroupRequestMember{{MemberID: id}}}
			s.hasCode("the answer", w.ask(v, leave).(*kmsg.LeaveGroupResponse).ErrorCode, nil)
			s.hasCode("the answer", w.heartbeat(v, id), kerr.UnknownMemberID)
			s.prints(commit() == 0, v == 0)
			s.prints(w.offsets(v, "g", 0, 1), "[-1 7]")

			listed := w.ask(v, &kmsg.ListGroupsRequest{StatesFilter: []string{"EMPTY"}}).(*kmsg.ListGroupsResponse).Groups
			s.prints([]any{len(listed), listed[0].Group, listed[0].ProtocolType}, "[1 g consumer]")
			s.hasCode("the answer", w.ask(v, &kmsg.DeleteGroupsRequest{Groups: []string{"g"}}).(*kmsg.DeleteGroupsResponse).Groups[0].ErrorCode, nil)
			s.prints(w.offsets(v, "g", 0, 1), "[-1 -1]")
		})
	}
}

// commitAs commits offset 5 for group "g" from outside it.
func (s *groupStage) commitAs(admin *kadm.Client, topic string, partition int32, metadata string) error {
	s.Helper()
	committed, err := admin.CommitOffsets(s.ctx, "g", kadm.Offsets{topic: {partition: {Topic: topic, Partition: partition, At: 5, Metadata: metadata}}})
	s.must(err)
	return committed.Error()
}

func (s *groupStage) cursorsSeenBy(admin *kadm.Client) (cursors []string) {
	s.Helper()
	fetched, err := admin.FetchOffsets(s.ctx, "g")
	s.must(err)
	for _, c := range fetched.Sorted() {
		cursors = append(cursors, fmt.Sprintf("%s[%d]=%d%s", c.Topic, c.Partition, c.At, c.Metadata))
	}
	return cursors
}

func TestCursorsBelongToTheirTopic(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 2, nil)
	s.createTopic("u", 1, nil)
	s.prints(s.commitAs(s.admin, "t", 2, ""), kerr.UnknownTopicOrPartition)
	s.prints(s.commitAs(s.admin, "t", 0, strings.Repeat("x", 4097)), kerr.OffsetMetadataTooLarge)
	s.must(s.commitAs(s.admin, "t", 0, ""))
	s.must(s.commitAs(s.admin, "/s:t", 0, "!"))
	s.must(s.commitAs(s.admin, "u", 0, ""))
	s.prints(s.cursorsSeenBy(s.admin), "[/s:t[0]=5! u[0]=5]")

	s.dialAs("reader").joinAlone(9)
	s.prints(s.commitAs(s.admin, "u", 0, ""), kerr.UnknownMemberID)
	deleted, err := s.admin.DeleteOffsets(s.ctx, "g", kadm.TopicsSet{"/s:t": {0: {}}, "u": {0: {}}})
	s.must(err)
	s.prints([]error{deleted["/s:t"][0], deleted["u"][0]}, []error{kerr.GroupSubscribedToTopic, nil})
	s.prints(s.cursorsSeenBy(s.admin), "[/s:t[0]=5!]")
	s.must(s.broker.Admin().DeleteTopic(s.ctx, "/s", "t"))
	s.prints(s.cursorsSeenBy(s.admin), "[]")
}

func TestCursorsOutliveARestartAndMembersJoinAgain(t *testing.T) {
	s := newGroupStage(t)
	dir := brokertest.OnDisk(t.TempDir())
	s.rig = openRig(t, dir)
	s.broker.Publish("t", "a")
	s.must(s.commitAs(kadm.NewClient(s.broker.Kafka()), "t", 0, ""))
	id := s.dialAs("reader").joinAlone(9)
	s.must(s.broker.Close())

	s.rig = openRig(t, dir)
	w := s.dialAs("reader")
	s.prints(w.offsets(9, "g", 0), "[5]")
	s.prints(w.ask(6, &kmsg.DescribeGroupsRequest{Groups: []string{"g"}}).(*kmsg.DescribeGroupsResponse).Groups[0].State, "Empty")
	s.hasCode("the answer", w.heartbeat(4, id), kerr.UnknownMemberID)
	s.hasCode("the answer", w.ask(1, &kmsg.ConsumerGroupHeartbeatRequest{Group: "g", MemberID: id, MemberEpoch: 3}).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode, kerr.UnknownMemberID)
}

func TestOffsetFetchCannotBeMultiplied(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 1, nil)
	s.must(s.commitAs(s.admin, "t", 0, strings.Repeat("x", 4096)))
	resp := s.dialAs("greedy").ask(7, &kmsg.OffsetFetchRequest{Group: "g", Topics: []kmsg.OffsetFetchRequestTopic{{Topic: "t", Partitions: make([]int32, 10_000)}}})
	s.hasCode("the answer", resp.(*kmsg.OffsetFetchResponse).ErrorCode, kerr.InvalidRequest)
}
