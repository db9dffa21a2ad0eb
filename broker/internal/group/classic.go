package group

import (
	"bytes"
	"container/list"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/rivulet-streams/rivulet/stream"
)

// classic is a group whose leader assigns. This file answers its members'
// requests; classic_rebalance.go moves it from phase to phase.
type classic struct {
	*group
	phase    State
	protocol string
	leader   string
	// joined counts the members whose join is parked, and unsynced those that
	// have yet to ask for this generation's assignment.
	joined, unsynced int
	invitations      map[string]*invitation
	// timeout ends a wait for members to join or sync.
	timeout alarm
	// gathering is set during the initial delay, and grew if members came in it.
	gathering, grew bool

	// spellings holds the one name under which each topic is assigned.
	spellings map[stream.Topic]string
	// handingOver is set between the two rounds of a cooperative rebalance.
	handingOver bool
}

// classicMember is a member's state in a classic group.
type classicMember struct {
	joining    parked[Joined]
	syncing    parked[Synced]
	owesSync   bool
	assignment []byte
}

// invitation is a member id that has been handed out but not used yet.
type invitation struct {
	to     *classic
	id     string
	expiry alarm
	listed *list.Element
}

func newClassic(g *group) *classic {
	return &classic{group: g, phase: Empty, invitations: map[string]*invitation{}}
}

func (g *classic) state() State { return g.phase }

func (g *classic) settled() bool { return g.phase == Stable && g.unsynced == 0 && !g.handingOver }

func (g *classic) join(r JoinRequest, reply parked[Joined]) error {
	static := r.Member.InstanceID != ""
	switch invited := g.invitations[r.Member.ID]; {
	case invited != nil && !static:
		invited.cancel()
		g.welcome(r.Member.ID, r, reply)
	case r.Member.ID != "":
		return g.rejoin(r, reply)
	case g.statics[r.Member.InstanceID] != nil:
		g.restart(g.statics[r.Member.InstanceID], r, reply)
	case r.LearnsIDFirst && !static:
		reply.finish(answer[Joined]{Joined{MemberID: g.invite(r)}, kerr.MemberIDRequired})
	default:
		g.welcome(r.newMemberID(), r, reply)
	}
	return nil
}

func (g *classic) invite(r JoinRequest) string {
	i := &invitation{to: g, id: r.newMemberID()}
	g.invitations[i.id] = i
	i.expiry.set(g.coordinator, r.SessionTimeout, i.lapse)
	i.listed = g.coordinator.invited.push(i, len(i.id))
	g.coordinator.invited.trim((*invitation).lapse)
	if len(g.members) == 0 {
		g.markIdle() // It becomes the last to be forgotten.
	}
	return i.id
}

func (i *invitation) cancel() {
	i.expiry.stop()
	i.to.coordinator.invited.remove(i.listed)
	delete(i.to.invitations, i.id)
}

func (i *invitation) lapse() {
	i.cancel()
	i.to.completeJoinIfReady()
}

func (g *classic) welcome(id string, r JoinRequest, reply parked[Joined]) {
	m := &member{Identity: Identity{id, r.Member.InstanceID}}
	g.protocolType = r.ProtocolType
	g.grew = g.gathering
	g.add(m)
	g.enrol(m, r)
	g.awaitRebalance(m, reply)
}

func (g *classic) rejoin(r JoinRequest, reply parked[Joined]) error {
	m, err := g.find(r.Member)
	if err != nil {
		return err
	}
	unchanged := slices.EqualFunc(m.protocols, r.Protocols, func(a, b Protocol) bool {
		return a.Name == b.Name && bytes.Equal(a.Metadata, b.Metadata)
	})
	// Such a member missed its answer. A stable group's leader, though, joins
	// again in order to assign anew.
	if unchanged && (g.phase == CompletingRebalance || g.phase == Stable && m.ID != g.leader) {
		reply.reply(g.generationFor(m))
		return nil
	}
	g.enrol(m, r)
	g.awaitRebalance(m, reply)
	return nil
}

// restart fences a static member's earlier process and puts the new one in its
// place, if possible without disturbing the group.
func (g *classic) restart(m *member, r JoinRequest, reply parked[Joined]) {
	g.refuseParked(m, kerr.FencedInstanceID)
	formerLeader, id := g.leader, r.newMemberID()
	if g.leader == m.ID {
		g.leader = id
	}
	g.rename(m, Identity{id, m.InstanceID})
	g.enrol(m, r)
	g.keepAlive(m)
	if g.phase != Stable || g.electProtocol() != g.protocol {
		g.awaitRebalance(m, reply)
		return
	}
	joined := g.generationFor(m)
	if r.CanSkipAssignment {
		joined.SkipAssignment = id == g.leader
	} else {
		// An assignment would be ignored now, so it must not think that it leads.
		joined.Leader, joined.Members = formerLeader, nil
	}
	reply.reply(joined)
}

func (g *classic) generationFor(m *member) Joined {
	joined := Joined{MemberID: m.ID, Generation: g.epoch, ProtocolType: g.protocolType, Protocol: g.protocol, Leader: g.leader}
	if m.ID == g.leader {
		for _, peer := range g.byArrival() {
			joined.Members = append(joined.Members, Peer{peer.Identity, peer.metadata(g.protocol)})
		}
	}
	return joined
}

// metadata returns what a classic member offered under a protocol, or else
// under its favourite.
func (m *member) metadata(protocol string) []byte {
	return m.protocols[max(0, slices.IndexFunc(m.protocols, func(p Protocol) bool { return p.Name == protocol }))].Metadata
}

func (g *classic) findCurrent(who Identity, generation int32) (*member, error) {
	m, err := g.find(who)
	if err == nil && generation != g.epoch {
		return nil, errGeneration(generation, g.epoch)
	}
	return m, err
}

func (g *classic) sync(r SyncRequest, reply parked[Synced]) error {
	m, err := g.findCurrent(r.Member, r.Generation)
	if err != nil {
		return err
	}
	if err := r.check(g.protocolType, g.protocol); err != nil {
		return err
	}
	if g.phase == PreparingRebalance {
		return kerr.RebalanceInProgress
	}
	if g.phase == CompletingRebalance && m.ID == g.leader {
		if err := g.distribute(r.Assignments); err != nil {
			return err
		}
	}
	g.excuseSync(m)
	m.syncing.refuse(kerr.RebalanceInProgress)
	m.syncing = reply
	if g.phase == Stable {
		g.answerSync(m)
	}
	return nil
}

func (g *classic) heartbeat(who Identity, generation int32) error {
	m, err := g.findCurrent(who, generation)
	if err != nil {
		return err
	}
	g.keepAlive(m)
	if g.phase == PreparingRebalance {
		return kerr.RebalanceInProgress
	}
	return nil
}

func (g *classic) leave(who []Identity) []error {
	outcomes := make([]error, len(who))
	anyLeft := false
	for i, identity := range who {
		if invited := g.invitations[identity.ID]; invited != nil {
			invited.cancel()
		} else if m, err := g.findLeaving(identity); err == nil {
			g.dismiss(m)
		} else {
			outcomes[i] = err
			continue
		}
		anyLeft = true
	}
	if anyLeft && g.phase != Empty {
		g.rebalance()
	}
	return outcomes
}

func (g *classic) expel(members ...*member) {
	for _, m := range members {
		g.dismiss(m)
	}
	g.rebalance()
}

func (g *classic) dismiss(m *member) {
	g.refuseParked(m, kerr.UnknownMemberID)
	g.excuseSync(m)
	g.remove(m)
}

func (g *classic) refuseParked(m *member, err error) {
	if m.joining != nil {
		g.joined--
	}
	m.joining.refuse(err)
	m.syncing.refuse(err)
}

func (g *classic) retire(err error) {
	g.timeout.stop()
	for _, invited := range g.invitations {
		invited.cancel()
	}
	for _, m := range g.members {
		g.refuseParked(m, err)
	}
}
