package differential

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

var offsetSteps = []step{
	{8, (*session).commitOffset},
	{6, (*session).fetchOffsets},
	{2, (*session).deleteOffset},
	{1, func(s *session) { s.ask(&kmsg.DeleteGroupsRequest{Groups: []string{pick(s, s.groups...).name}}) }},
	{1, (*session).findCoordinator},
}

// stranger is a member id that no broker has given out.
const stranger = "stranger"

// group is what a session knows of a group, and of the one member that it keeps there.
type group struct {
	name string
	// member is empty while the group has none.
	member   string
	instance *string
	// generation is the member's epoch under KIP-848.
	generation int32
	// owned is the member's assignment under KIP-848.
	owned []kmsg.ConsumerGroupHeartbeatRequestTopic
}

// claim returns the member's identity, or now and then a wrong one.
func (s *session) claim(g *group) (member string, instance *string, generation int32) {
	return mostly(s, g.member, stranger, ""), mostly(s, g.instance, nil, new("other")), mostly(s, g.generation, g.generation-1, g.generation+1, -1)
}

const maxOffsetMetadata = 4096

func (s *session) offsetMetadata() *string {
	return mostly(s, pick(s, nil, new(""), new("note")), new(strings.Repeat("m", maxOffsetMetadata)))
}

func (s *session) commitOffset() {
	g := pick(s, s.groups...)
	t, partition := s.partition()
	request := &kmsg.OffsetCommitRequest{Group: g.name, Generation: -1, RetentionTimeMillis: -1, Topics: []kmsg.OffsetCommitRequestTopic{{
		Topic: t.name, TopicID: t.id, Partitions: []kmsg.OffsetCommitRequestTopicPartition{
			{Partition: partition, Offset: mostly(s, s.Int64N(100), -1), LeaderEpoch: mostly[int32](s, -1, 0), Metadata: s.offsetMetadata()},
		},
	}}}
	if s.oneIn(20) {
		request.Topics[0].Partitions[0].Metadata = new(strings.Repeat("m", maxOffsetMetadata+1))
		request.MemberID, request.InstanceID, request.Generation = g.member, g.instance, g.generation
	} else if mostly(s, g.member != "", g.member == "") {
		request.MemberID, request.InstanceID, request.Generation = s.claim(g)
	}
	s.ask(request)
}

func (s *session) fetchOffsets() {
	g := pick(s, s.groups...)
	request := &kmsg.OffsetFetchRequest{Group: g.name, RequireStable: s.oneIn(2), Groups: []kmsg.OffsetFetchRequestGroup{{Group: g.name, MemberEpoch: -1}}}
	if g.member != "" && s.oneIn(2) {
		member, _, epoch := s.claim(g)
		request.Groups[0].MemberID, request.Groups[0].MemberEpoch = &member, epoch
	}
	if s.oneIn(2) {
		s.askAt(request, 2, newest) // Older versions cannot ask for all topics.
		return
	}
	t, partition := s.partition()
	partitions := []int32{partition, partition ^ 1}
	request.Topics = []kmsg.OffsetFetchRequestTopic{{Topic: t.name, Partitions: partitions}}
	request.Groups[0].Topics = []kmsg.OffsetFetchRequestGroupTopic{{Topic: t.name, TopicID: t.id, Partitions: partitions}}
	s.ask(request)
}

func (s *session) deleteOffset() {
	t, partition := s.partition()
	s.ask(&kmsg.OffsetDeleteRequest{Group: mostly(s, pick(s, s.groups...).name, ""), Topics: []kmsg.OffsetDeleteRequestTopic{
		{Topic: t.name, Partitions: []kmsg.OffsetDeleteRequestTopicPartition{{Partition: partition}}},
	}})
}

func (s *session) findCoordinator() {
	key := pick(s, s.groups...).name
	s.ask(&kmsg.FindCoordinatorRequest{CoordinatorKey: key, CoordinatorKeys: []string{key}, CoordinatorType: int8(s.IntN(2))})
}
