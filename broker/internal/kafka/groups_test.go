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
		s.createTopic("t", 4)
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

		assignments, err := s.Admin().Assignments(s.ctx, "/s", stream.Filter{Group: "g", Topic: "t", Partition: new(int32(3))})
		s.must(err)
		s.equal([]any{len(assignments), assignments[0].ClientID, assignments[0].Partitions}, "[1 second [0 1 2 3]]")
	})
}

func TestStaticMemberRestartsUnnoticed(t *testing.T) {
	forEachGroupProtocol(t, func(s *groupStage, protocol ...kgo.Opt) {
		s.createTopic("t", 2)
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
		s.createTopic("t", 2)
		stopPlain := s.consume("plain", "t", protocol...)
		s.awaitLoads("map[plain:2]")
		s.consume("full", "/s:t", protocol...)
		s.awaitMembers(2)
		s.publishToEach("a", 2)
		s.awaitSeen("[a0 a1]")
		stopPlain()
		s.awaitLoads("map[full:2]")
		s.publishToEach("b", 2)
		s.awaitSeen("[a0 a1 b0 b1]")
	})
}

// awaitMembers asks until group "g" is stable, whichever its protocol.
func (s *groupStage) awaitMembers(n int) {
	s.t.Helper()
	for w := s.dial("watcher"); ; {
		classic := w.ask(5, &kmsg.DescribeGroupsRequest{Groups: []string{"g"}}).(*kmsg.DescribeGroupsResponse).Groups[0]
		modern := w.ask(1, &kmsg.ConsumerGroupDescribeRequest{Groups: []string{"g"}}).(*kmsg.ConsumerGroupDescribeResponse).Groups[0]
		if classic.State == "Stable" && len(classic.Members) == n || modern.State == "Stable" && len(modern.Members) == n {
			return
		}
	}
}

func TestWaitingGroupGetsEveryPartitionOfALargerTopic(t *testing.T) {
	forEachGroupProtocol(t, func(s *groupStage, protocol ...kgo.Opt) {
		s.consume("early", "t", append([]kgo.Opt{kgo.AllowAutoTopicCreation()}, protocol...)...)
		s.awaitLoads("map[early:2]")
		topics, err := s.Admin().Topics(s.ctx, "/s")
		s.must(err)
		s.equal(topics, "[]")
		s.createTopic("t", 4)
		s.publishToEach("a", 4)
		s.awaitSeen("[a0 a1 a2 a3]")
	})
}

func TestServerSidePatternPicksUpNewTopics(t *testing.T) {
	s := newGroupStage(t)
	s.Publish("t-old", "old")
	s.Publish("other", "unwanted")
	consumer := s.Kafka(kgo.ConsumerGroup("g"), kgo.ServerSideBalancer(), kgo.ConsumeRegex(), kgo.ConsumeTopics("^t-.*$"),
		kgo.MetadataMinAge(10*time.Millisecond), kgo.FetchMaxWait(50*time.Millisecond))
	s.equal(string(consumer.PollFetches(s.ctx).Records()[0].Value), "old")
	s.Publish("t-new", "new")
	s.equal(string(consumer.PollFetches(s.ctx).Records()[0].Value), "new")
}

func TestApplicationRollsBetweenProtocols(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 2)
	kind := func() string {
		return s.dial("admin").ask(5, &kmsg.ListGroupsRequest{}).(*kmsg.ListGroupsResponse).Groups[0].GroupType
	}
	s.consume("classic", "t")
	s.awaitLoads("map[classic:2]")
	stop := s.consume("modern", "t", kgo.ServerSideBalancer())
	s.awaitLoads("map[classic:1 modern:1]")
	s.publishToEach("a", 2)
	s.awaitSeen("[a0 a1]")
	s.equal(kind(), "consumer")
	stop()
	s.awaitLoads("map[classic:2]")
	s.equal(kind(), "classic")
}

func TestGroupRequestsAtEveryVersion(t *testing.T) {
	t.Parallel()
	for v := range int16(11) {
		t.Run(fmt.Sprint(v), func(t *testing.T) {
			s := newGroupStage(t)
			s.createTopic("t", 2)
			w := s.dial("old")
			found := w.ask(v, &kmsg.FindCoordinatorRequest{CoordinatorKey: "g", CoordinatorKeys: []string{"g"}}).(*kmsg.FindCoordinatorResponse)
			if v >= 4 {
				found.Host, found.Port = found.Coordinators[0].Host, found.Coordinators[0].Port
			}
			s.equal(fmt.Sprintf("%s:%d", found.Host, found.Port), s.Addr())

			id := w.joinAlone(v)
			s.code(w.heartbeat(v, id), nil)
			described := w.ask(v, &kmsg.DescribeGroupsRequest{Groups: []string{"g", "none"}}).(*kmsg.DescribeGroupsResponse).Groups
			s.equal([]any{described[0].State, described[0].Protocol, described[0].Members[0].ClientHost, described[1].State}, "[Stable range /127.0.0.1 Dead]")
			s.equal(described[1].ErrorCode != 0, v >= 6)
			s.code(w.ask(v, &kmsg.DeleteGroupsRequest{Groups: []string{"g"}}).(*kmsg.DeleteGroupsResponse).Groups[0].ErrorCode, kerr.NonEmptyGroup)

			// Version 0 names no member, so it can commit only to an empty group.
			commit := func() int16 {
				return w.ask(v, &kmsg.OffsetCommitRequest{Group: "g", MemberID: id, Generation: 1, Topics: []kmsg.OffsetCommitRequestTopic{{
					Topic: "t", TopicID: w.topic("t", false).TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: 1, Offset: 7}},
				}}}).(*kmsg.OffsetCommitResponse).Topics[0].Partitions[0].ErrorCode
			}
			s.equal(commit() == 0, v > 0)
			leave := &kmsg.LeaveGroupRequest{Group: "g", MemberID: id, Members: []kmsg.LeaveGroupRequestMember{{MemberID: id}}}
			s.code(w.ask(v, leave).(*kmsg.LeaveGroupResponse).ErrorCode, nil)
			s.code(w.heartbeat(v, id), kerr.UnknownMemberID)
			s.equal(commit() == 0, v == 0)
			s.equal(w.offsets(v, "g", 0, 1), "[-1 7]")

			listed := w.ask(v, &kmsg.ListGroupsRequest{StatesFilter: []string{"EMPTY"}}).(*kmsg.ListGroupsResponse).Groups
			s.equal([]any{len(listed), listed[0].Group, listed[0].ProtocolType}, "[1 g consumer]")
			s.code(w.ask(v, &kmsg.DeleteGroupsRequest{Groups: []string{"g"}}).(*kmsg.DeleteGroupsResponse).Groups[0].ErrorCode, nil)
			s.equal(w.offsets(v, "g", 0, 1), "[-1 -1]")
		})
	}
}

// commitAs commits offset 5 for group "g" from outside it.
func (s *groupStage) commitAs(admin *kadm.Client, topic string, partition int32, metadata string) error {
	s.t.Helper()
	committed, err := admin.CommitOffsets(s.ctx, "g", kadm.Offsets{topic: {partition: {Topic: topic, Partition: partition, At: 5, Metadata: metadata}}})
	s.must(err)
	return committed.Error()
}

func (s *groupStage) cursorsSeenBy(admin *kadm.Client) (cursors []string) {
	s.t.Helper()
	fetched, err := admin.FetchOffsets(s.ctx, "g")
	s.must(err)
	for _, c := range fetched.Sorted() {
		cursors = append(cursors, fmt.Sprintf("%s[%d]=%d%s", c.Topic, c.Partition, c.At, c.Metadata))
	}
	return cursors
}

func TestCursorsBelongToTheirTopic(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 2)
	s.createTopic("u", 1)
	s.equal(s.commitAs(s.admin, "t", 2, ""), kerr.UnknownTopicOrPartition)
	s.equal(s.commitAs(s.admin, "t", 0, strings.Repeat("x", 4097)), kerr.OffsetMetadataTooLarge)
	s.must(s.commitAs(s.admin, "t", 0, ""))
	s.must(s.commitAs(s.admin, "/s:t", 0, "!"))
	s.must(s.commitAs(s.admin, "u", 0, ""))
	s.equal(s.cursorsSeenBy(s.admin), "[/s:t[0]=5! u[0]=5]")

	s.dial("reader").joinAlone(9)
	s.equal(s.commitAs(s.admin, "u", 0, ""), kerr.UnknownMemberID)
	deleted, err := s.admin.DeleteOffsets(s.ctx, "g", kadm.TopicsSet{"/s:t": {0: {}}, "u": {0: {}}})
	s.must(err)
	s.equal([]error{deleted["/s:t"][0], deleted["u"][0]}, []error{kerr.GroupSubscribedToTopic, nil})
	s.equal(s.cursorsSeenBy(s.admin), "[/s:t[0]=5!]")
	s.must(s.Admin().DeleteTopic(s.ctx, "/s", "t"))
	s.equal(s.cursorsSeenBy(s.admin), "[]")
}

func TestCursorsOutliveARestartAndMembersJoinAgain(t *testing.T) {
	s := newGroupStage(t)
	dir := brokertest.OnDisk(t.TempDir())
	s.Broker = brokertest.New(t, dir)
	s.Publish("t", "a")
	s.must(s.commitAs(kadm.NewClient(s.Kafka()), "t", 0, ""))
	id := s.dial("reader").joinAlone(9)
	s.must(s.Close())

	s.Broker = brokertest.New(t, dir)
	w := s.dial("reader")
	s.equal(w.offsets(9, "g", 0), "[5]")
	s.equal(w.ask(6, &kmsg.DescribeGroupsRequest{Groups: []string{"g"}}).(*kmsg.DescribeGroupsResponse).Groups[0].State, "Empty")
	s.code(w.heartbeat(4, id), kerr.UnknownMemberID)
	s.code(w.ask(1, &kmsg.ConsumerGroupHeartbeatRequest{Group: "g", MemberID: id, MemberEpoch: 3}).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode, kerr.UnknownMemberID)
}

func TestGroupsBorrowTheirStreamsPermissions(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 2)
	s.must(s.commitAs(s.admin, "t", 0, ""))
	stranger := s.As("stranger")
	admin := kadm.NewClient(stranger.Kafka())
	s.equal(s.cursorsSeenBy(admin), "[]")
	listed, err := admin.ListGroups(s.ctx)
	s.must(err)
	s.equal(listed.Groups(), "[]")
	deleted, _ := admin.DeleteGroup(s.ctx, "g")
	s.equal(deleted.Err, kerr.GroupAuthorizationFailed)

	s.consume("owner", "t", kgo.InstanceID("one"))
	s.awaitLoads("map[owner:2]")
	// With any permission a user sees the topic, but may still not read it.
	s.must(s.Admin().EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ProducePerm: stream.Public}}))
	left, err := (&kmsg.LeaveGroupRequest{Group: "g", Members: []kmsg.LeaveGroupRequestMember{{InstanceID: new("one")}}}).RequestWith(s.ctx, stranger.Kafka())
	s.must(err)
	s.code(left.ErrorCode, kerr.GroupAuthorizationFailed)
	for want, protocol := range map[*kerr.Error]kgo.Opt{
		kerr.GroupAuthorizationFailed: kgo.Balancers(kgo.CooperativeStickyBalancer()),
		kerr.TopicAuthorizationFailed: kgo.ServerSideBalancer(),
	} {
		err := stranger.Kafka(kgo.ConsumerGroup("g"), kgo.ConsumeTopics("t"), protocol).PollFetches(s.ctx).Err()
		if err == nil || !strings.Contains(err.Error(), want.Message) {
			t.Errorf("a user without consumeperm got %v, want %v", err, want)
		}
	}
	s.awaitMembers(1)
}

func TestSeeingAMemberIsNotEnoughToSpeakForIt(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 1)
	s.must(s.Admin().EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ProducePerm: stream.Public}}))
	owner, producer := s.dial("owner"), s.As("producer").Kafka()
	ask := func(req kmsg.Request) kmsg.Response {
		resp, err := producer.Request(s.ctx, req)
		s.must(err)
		return resp
	}
	id := owner.joinAlone(9)
	s.code(ask(&kmsg.LeaveGroupRequest{Group: "g", Members: []kmsg.LeaveGroupRequestMember{{MemberID: id}}}).(*kmsg.LeaveGroupResponse).ErrorCode, kerr.GroupAuthorizationFailed)
	s.code(ask(&kmsg.HeartbeatRequest{Group: "g", MemberID: id, Generation: 1}).(*kmsg.HeartbeatResponse).ErrorCode, kerr.GroupAuthorizationFailed)
	s.code(ask(&kmsg.SyncGroupRequest{
		Group: "g", MemberID: id, Generation: 1, ProtocolType: new("consumer"), Protocol: new("range"),
	}).(*kmsg.SyncGroupResponse).ErrorCode, kerr.GroupAuthorizationFailed)
	s.code(ask(&kmsg.JoinGroupRequest{
		Group: "g", MemberID: id, SessionTimeoutMillis: 60_000, ProtocolType: "consumer", Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range"}},
	}).(*kmsg.JoinGroupResponse).ErrorCode, kerr.GroupAuthorizationFailed)
	s.code(owner.heartbeat(4, id), nil)

	modern := &kmsg.ConsumerGroupHeartbeatRequest{Group: "m", MemberID: "a", SubscribedTopicNames: []string{"t"}, Topics: []kmsg.ConsumerGroupHeartbeatRequestTopic{}}
	s.code(owner.ask(1, modern).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode, nil)
	modern.MemberEpoch = -1
	s.code(ask(modern).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode, kerr.TopicAuthorizationFailed)

	s.must(s.Admin().EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ConsumePerm: stream.Public}}))
	s.code(ask(modern).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode, nil)
}

func TestOffsetFetchCannotBeMultiplied(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 1)
	s.must(s.commitAs(s.admin, "t", 0, strings.Repeat("x", 4096)))
	resp := s.dial("greedy").ask(7, &kmsg.OffsetFetchRequest{Group: "g", Topics: []kmsg.OffsetFetchRequestTopic{{Topic: "t", Partitions: make([]int32, 10_000)}}})
	s.code(resp.(*kmsg.OffsetFetchResponse).ErrorCode, kerr.InvalidRequest)
}
