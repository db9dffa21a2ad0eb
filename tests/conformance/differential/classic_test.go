package differential

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var classicSteps = []step{
	{6, (*session).join},
	{2, (*session).joinBadly},
	{2, (*session).hostGuest},
	{6, func(s *session) { s.sync(pick(s, s.groups...)) }},
	{4, func(s *session) { s.heartbeat(pick(s, s.groups...)) }},
	{2, (*session).leave},
	{3, func(s *session) { s.describeGroup(pick(s, s.groups...)) }},
}

// firstStaticJoin is the first JoinGroup that carries an instance id.
const firstStaticJoin = 5

func (s *session) joinRequest(g *group, member string, instance *string) *kmsg.JoinGroupRequest {
	// The topic stays the same, because Kafka notices a new one only at the next rebalance.
	subscription := kmsg.ConsumerMemberMetadata{Topics: []string{s.topics[0].name}, UserData: mostly(s, nil, []byte("changed"))}
	return &kmsg.JoinGroupRequest{
		Group: g.name, MemberID: member, InstanceID: instance, ProtocolType: "consumer",
		SessionTimeoutMillis: timeoutMillis, RebalanceTimeoutMillis: timeoutMillis,
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: subscription.AppendTo(nil)}},
	}
}

// join has the group's only member join, join again, or take over from itself.
// Nobody else is there to wait for, so the answer comes at once.
func (s *session) join() {
	g := pick(s, s.groups...)
	if g.member == "" {
		g.instance = pick(s, nil, nil, new("static"))
	}
	request, low := s.joinRequest(g, g.member, g.instance), int16(0)
	if g.instance != nil {
		request.MemberID, low = pick(s, g.member, ""), firstStaticJoin
	}
	response, ok := s.askAt(request, low, newest).(*kmsg.JoinGroupResponse)
	if ok && response.ErrorCode == kerr.MemberIDRequired.Code {
		request.MemberID = response.MemberID
		response, ok = s.exchange(request).(*kmsg.JoinGroupResponse)
	}
	if ok && s.succeeded() {
		g.member, g.generation = response.MemberID, response.Generation
	}
}

func (s *session) joinBadly() {
	request := s.joinRequest(pick(s, s.groups...), "", nil)
	pick(s,
		func() { request.Group = "" },
		func() { request.MemberID = stranger },
		func() { request.MemberID, request.InstanceID = stranger, new("static") },
		func() { request.SessionTimeoutMillis = pick[int32](s, -1, 1<<30) },
		func() { request.ProtocolType = "" },
		func() { request.Protocols = nil },
	)()
	s.ask(request)
}

// hostGuest has a second member join, and tries other requests while the
// rebalance waits for the first. The guest then leaves again.
func (s *session) hostGuest() {
	g := pick(s, s.groups...)
	if g.member == "" {
		return
	}
	request := s.joinRequest(g, "", nil)
	request.Protocols[0].Name = mostly(s, "range", "unheard-of")
	offer, ok := s.askAt(request, 4, newest).(*kmsg.JoinGroupResponse)
	if !ok || offer.ErrorCode != kerr.MemberIDRequired.Code {
		return
	}
	request.MemberID = offer.MemberID
	guest := dial(s.T, s.peer)
	guest.send(request)
	s.peer.Await(s, func() error {
		if len(s.roundTrip(&kmsg.DescribeGroupsRequest{Groups: []string{g.name}}).(*kmsg.DescribeGroupsResponse).Groups[0].Members) < 2 {
			return errors.New("the guest has not joined")
		}
		return nil
	})
	probe := func() {
		pick(s, func() { s.heartbeat(g) }, func() { s.sync(g) }, func() { s.describeGroup(g) }, s.commitOffset)()
	}
	probe()
	probe()
	if rejoined, ok := s.askAt(s.joinRequest(g, g.member, g.instance), firstStaticJoin, newest).(*kmsg.JoinGroupResponse); ok {
		g.generation = rejoined.Generation
	}
	s.record(request, guest.receive(request))
	probe()
	probe()
	s.ask(&kmsg.LeaveGroupRequest{Group: g.name, MemberID: offer.MemberID, Members: []kmsg.LeaveGroupRequestMember{{MemberID: offer.MemberID}}})
}

func (s *session) sync(g *group) {
	request := &kmsg.SyncGroupRequest{
		Group: g.name, ProtocolType: mostly(s, new("consumer"), nil, new("connect")), Protocol: mostly(s, new("range"), nil, new("sticky")),
		GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: mostly(s, g.member, stranger), MemberAssignment: []byte(pick(s, "left", "right"))}},
	}
	request.MemberID, request.InstanceID, request.Generation = s.claim(g)
	s.ask(request)
}

func (s *session) heartbeat(g *group) {
	request := &kmsg.HeartbeatRequest{Group: mostly(s, g.name, g.name, "")}
	request.MemberID, request.InstanceID, request.Generation = s.claim(g)
	s.ask(request)
}

func (s *session) leave() {
	g := pick(s, s.groups...)
	member, instance, _ := s.claim(g)
	s.ask(&kmsg.LeaveGroupRequest{Group: g.name, MemberID: member, Members: []kmsg.LeaveGroupRequestMember{{MemberID: member, InstanceID: instance}}})
	if s.succeeded() {
		g.member = ""
	}
}

func (s *session) describeGroup(g *group) {
	s.ask(&kmsg.DescribeGroupsRequest{Groups: []string{g.name}})
}
