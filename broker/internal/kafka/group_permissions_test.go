package kafka_test

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/stream"
)

func TestGroupsBorrowTheirStreamsPermissions(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 2, nil)
	s.must(s.commitAs(s.admin, "t", 0, ""))
	stranger := s.broker.As("stranger")
	admin := kadm.NewClient(stranger.Kafka())
	s.prints(s.cursorsSeenBy(admin), "[]")
	listed, err := admin.ListGroups(s.ctx)
	s.must(err)
	s.prints(listed.Groups(), "[]")
	deleted, _ := admin.DeleteGroup(s.ctx, "g")
	s.prints(deleted.Err, kerr.GroupAuthorizationFailed)

	s.consume("owner", "t", kgo.InstanceID("one"))
	s.awaitLoads("map[owner:2]")
	// With any permission a user sees the topic, but may still not read it.
	s.must(s.broker.Admin().EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ProducePerm: stream.Public}}))
	left, err := (&kmsg.LeaveGroupRequest{Group: "g", Members: []kmsg.LeaveGroupRequestMember{{InstanceID: new("one")}}}).RequestWith(s.ctx, stranger.Kafka())
	s.must(err)
	s.hasCode("the answer", left.ErrorCode, kerr.GroupAuthorizationFailed)
	for want, protocol := range map[*kerr.Error]kgo.Opt{
		kerr.GroupAuthorizationFailed: kgo.Balancers(kgo.CooperativeStickyBalancer()),
		kerr.TopicAuthorizationFailed: kgo.ServerSideBalancer(),
	} {
		err := stranger.Kafka(kgo.ConsumerGroup("g"), kgo.ConsumeTopics("t"), protocol).PollFetches(s.ctx).Err()
		if err == nil || !strings.Contains(err.Error(), want.Message) {
			t.Errorf("a user without consumeperm got %v, want %v", err, want)
		}
	}
	s.broker.AwaitMembers("g", 1)
}

func TestSeeingAMemberIsNotEnoughToSpeakForIt(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 1, nil)
	s.must(s.broker.Admin().EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ProducePerm: stream.Public}}))
	owner, producer := s.dialAs("owner"), s.broker.As("producer").Kafka()
	ask := func(req kmsg.Request) kmsg.Response {
		resp, err := producer.Request(s.ctx, req)
		s.must(err)
		return resp
	}
	id := owner.joinAlone(9)
	s.hasCode("the answer", ask(&kmsg.LeaveGroupRequest{Group: "g", Members: []kmsg.LeaveGroupRequestMember{{MemberID: id}}}).(*kmsg.LeaveGroupResponse).ErrorCode, kerr.GroupAuthorizationFailed)
	s.hasCode("the answer", ask(&kmsg.HeartbeatRequest{Group: "g", MemberID: id, Generation: 1}).(*kmsg.HeartbeatResponse).ErrorCode, kerr.GroupAuthorizationFailed)
	s.hasCode("the answer", ask(&kmsg.SyncGroupRequest{
		Group: "g", MemberID: id, Generation: 1, ProtocolType: new("consumer"), Protocol: new("range"),
	}).(*kmsg.SyncGroupResponse).ErrorCode, kerr.GroupAuthorizationFailed)
	s.hasCode("the answer", ask(&kmsg.JoinGroupRequest{
		Group: "g", MemberID: id, SessionTimeoutMillis: 60_000, ProtocolType: "consumer", Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range"}},
	}).(*kmsg.JoinGroupResponse).ErrorCode, kerr.GroupAuthorizationFailed)
	s.hasCode("the answer", owner.heartbeat(4, id), nil)

	modern := &kmsg.ConsumerGroupHeartbeatRequest{Group: "m", MemberID: "a", SubscribedTopicNames: []string{"t"}, Topics: []kmsg.ConsumerGroupHeartbeatRequestTopic{}}
	s.hasCode("the answer", owner.ask(1, modern).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode, nil)
	modern.MemberEpoch = -1
	s.hasCode("the answer", ask(modern).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode, kerr.TopicAuthorizationFailed)

	s.must(s.broker.Admin().EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ConsumePerm: stream.Public}}))
	s.hasCode("the answer", ask(modern).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode, nil)
}

func TestUsersShareAClassicGroupOnlyIfEachMayReadTheOthersStreams(t *testing.T) {
	s := newGroupStage(t)
	s.createTopic("t", 2, nil)
	stranger := s.as("stranger")
	stranger.broker.CreateStream("/theirs", stream.Options{})
	join := func(r *rig, group string, topics ...string) int16 {
		return r.upTo(kmsg.JoinGroup, 3).send(joinRequest(group, topics...)).(*kmsg.JoinGroupResponse).ErrorCode
	}
	joinModern := func(r *rig, group, member, topic string) int16 {
		return r.send(&kmsg.ConsumerGroupHeartbeatRequest{
			Group: group, MemberID: member, SubscribedTopicNames: []string{topic}, Topics: []kmsg.ConsumerGroupHeartbeatRequestTopic{},
		}).(*kmsg.ConsumerGroupHeartbeatResponse).ErrorCode
	}

	owner := s.dial()
	id := owner.joinAlone(9)
	s.hasCode("with a topic of their own", join(stranger, "g", "/theirs:t"), kerr.GroupAuthorizationFailed)
	s.hasCode("with a public topic", join(stranger, "g", "/default:t"), kerr.GroupAuthorizationFailed)
	s.hasCode("with no topic", join(stranger, "g"), kerr.GroupAuthorizationFailed)
	s.hasCode("by the modern protocol", joinModern(stranger, "g", "b", "/theirs:t"), kerr.GroupAuthorizationFailed)
	s.hasCode("the owner's heartbeat", owner.heartbeat(4, id), nil)

	// Whoever came first would lead, and could not see what the second reads.
	s.hasCode("the first", join(stranger, "taken", "/default:t"), nil)
	s.hasCode("the second", join(s.rig, "taken", "t"), kerr.GroupAuthorizationFailed)

	s.hasCode("the first of a modern group", joinModern(s.rig, "modern", "a", "t"), nil)
	s.hasCode("the second of a modern group", joinModern(stranger, "modern", "b", "/theirs:t"), nil)

	s.must(s.broker.Admin().EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ConsumePerm: stream.Public}}))
	s.hasCode("once both may read", joinModern(s.rig, "taken", "a", "t"), nil)
}
