package differential

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

// consumerSteps exercise KIP-848. A group has one member, because how
// partitions are shared among several is each broker's own choice.
var consumerSteps = []step{
	{14, (*session).consumerHeartbeat},
	{3, (*session).consumerJoinBadly},
	{2, (*session).consumerLeave},
	{1, func(s *session) { s.describeGroup(pick(s, s.groups...)) }},
	{2, func(s *session) {
		s.ask(&kmsg.ConsumerGroupDescribeRequest{Groups: []string{pick(s, s.groups...).name}})
	}},
	{1, (*session).createPartitions},
}

func (s *session) subscription() []string {
	a, b := s.topics[0].name, s.topics[1].name
	return pick(s, []string{a}, []string{b}, []string{a, b}, []string{a, s.prefix + "missing"})
}

func (s *session) consumerJoinRequest(g *group) *kmsg.ConsumerGroupHeartbeatRequest {
	return &kmsg.ConsumerGroupHeartbeatRequest{
		Group: g.name, MemberID: g.name + "-member", RebalanceTimeoutMillis: timeoutMillis, SubscribedTopicNames: s.subscription(),
		ServerAssignor: pick(s, nil, new("uniform"), new("range")), Topics: []kmsg.ConsumerGroupHeartbeatRequestTopic{},
	}
}

func (s *session) consumerHeartbeat() {
	g := pick(s, s.groups...)
	request := s.consumerJoinRequest(g)
	if g.member != "" && !s.oneIn(10) {
		request = &kmsg.ConsumerGroupHeartbeatRequest{
			Group: g.name, MemberID: mostly(s, g.member, stranger), MemberEpoch: mostly(s, g.generation, max(1, g.generation-1), g.generation+1),
			RebalanceTimeoutMillis: -1, Topics: pick(s, nil, g.owned),
		}
		if s.oneIn(4) {
			request.SubscribedTopicNames = s.subscription()
		}
	}
	response, ok := s.ask(request).(*kmsg.ConsumerGroupHeartbeatResponse)
	if !ok || !s.succeeded() {
		return
	}
	g.member, g.generation = request.MemberID, response.MemberEpoch
	if response.Assignment != nil {
		g.owned = []kmsg.ConsumerGroupHeartbeatRequestTopic{}
		for _, t := range response.Assignment.Topics {
			g.owned = append(g.owned, kmsg.ConsumerGroupHeartbeatRequestTopic{TopicID: t.TopicID, Partitions: t.Partitions})
		}
	}
}

func (s *session) consumerJoinBadly() {
	request := s.consumerJoinRequest(pick(s, s.groups...))
	pick(s,
		func() { request.Group = "" },
		func() { request.MemberID = "" },
		func() { request.InstanceID = new("") },
		func() { request.MemberEpoch = pick[int32](s, -2, -3) },
		func() { request.RebalanceTimeoutMillis = -1 },
		func() { request.SubscribedTopicNames = nil },
		func() { request.SubscribedTopicRegex = new("(") },
		func() { request.ServerAssignor = new("unheard-of") },
		func() { request.Topics = nil },
	)()
	s.askAt(request, 1, newest)
}

func (s *session) consumerLeave() {
	g := pick(s, s.groups...)
	s.ask(&kmsg.ConsumerGroupHeartbeatRequest{Group: g.name, MemberID: mostly(s, g.name+"-member", stranger), MemberEpoch: -1, RebalanceTimeoutMillis: -1})
	if s.succeeded() {
		g.member = ""
	}
}
