package group_test

import (
	"context"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/rivulet-streams/rivulet/broker/internal/group"
)

func TestClassicRebalance(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t"), w.classic("b", "t")
		a.request.LearnsIDFirst = true
		a.join().ends(kerr.MemberIDRequired)
		a.join().ends(nil)
		a.sync(deal{a: {"t": {0, 1, 2, 3}}}).ends(nil)
		w.wantGroup(group.Stable, 1)

		joining := b.join().isParked()
		w.want(a.heartbeat(), kerr.RebalanceInProgress)
		w.want(w.commit(a.committer()), nil)
		a.sync(nil).ends(kerr.RebalanceInProgress)
		stale := a.committer()
		a.join().ends(nil)
		joining.ends(nil)
		w.equal([]any{b.joined.Generation, b.joined.Leader, len(a.joined.Members), len(b.joined.Members)}, []any{2, a.joined.MemberID, 2, 0})

		syncing := b.sync(nil).isParked()
		w.want(b.heartbeat(), nil)
		w.want(w.commit(b.committer()), kerr.RebalanceInProgress)
		a.sync(deal{a: {"t": {0, 1}}, b: {"t": {2, 3}}}).ends(nil)
		syncing.ends(nil)
		w.equal(b.assigned(), "map[t:[2 3]]")
		w.equal(spell(w.wantGroup(group.Stable, 2).Members[1].Assigned), "map[t:[2 3]]")
		w.want(w.commit(stale), kerr.IllegalGeneration)

		w.want(w.leave(a.request.Member), nil)
		w.want(a.heartbeat(), kerr.UnknownMemberID)
		b.join().ends(nil)
		w.equal(b.joined.Leader, b.joined.MemberID)
		w.want(w.leave(b.request.Member), nil)
		w.equal(w.wantGroup(group.Empty, 0).Epoch, 4)
	})
}

func TestOnlyTheLeaderOrAChangeRestartsAStableGroup(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t"), w.classic("b", "t")
		w.form(nil, a, b)
		b.join().ends(nil)
		w.wantGroup(group.Stable, 2)
		joining := a.join().isParked()
		b.join().ends(nil)
		joining.ends(nil)
		a.sync(nil).ends(nil)
		b.subscribe(nil, "other").join().isParked()
	})
}

func TestRefusedJoins(t *testing.T) {
	simulate(t, func(w *world) {
		w.form(nil, w.classic("a", "t"))
		for _, refusal := range []struct {
			edit func(*group.JoinRequest)
			want error
		}{
			{func(r *group.JoinRequest) { r.Group = "" }, kerr.InvalidGroupID},
			{func(r *group.JoinRequest) { r.SessionTimeout = 5999 * time.Millisecond }, kerr.InvalidSessionTimeout},
			{func(r *group.JoinRequest) { r.SessionTimeout = time.Hour }, kerr.InvalidSessionTimeout},
			{func(r *group.JoinRequest) { r.Member.ID = "stranger" }, kerr.UnknownMemberID},
			{func(r *group.JoinRequest) { r.Group, r.Member.ID = "missing", "stranger" }, kerr.UnknownMemberID},
			{func(r *group.JoinRequest) { r.ProtocolType = "connect" }, kerr.InconsistentGroupProtocol},
			{func(r *group.JoinRequest) { r.Protocols = nil }, kerr.InconsistentGroupProtocol},
			{func(r *group.JoinRequest) { r.Protocols[0].Name = "sticky" }, kerr.InconsistentGroupProtocol},
		} {
			c := w.classic("b", "t")
			refusal.edit(&c.request)
			c.join().ends(refusal.want)
			w.wantGroup(group.Stable, 1)
		}
	})
}

func TestOtherProtocolTypesVoteAndGetTheirBytes(t *testing.T) {
	simulate(t, func(w *world) {
		a, b, c := w.classic("a").offering("own", "v1", "v2"), w.classic("b").offering("v2", "v1"), w.classic("c").offering("v2", "v2", "v1")
		for _, worker := range []*classicClient{a, b, c} {
			worker.request.ProtocolType = "connect"
		}
		w.form(nil, a, b, c)
		w.equal([]string{a.joined.Protocol, string(a.joined.Members[0].Metadata)}, "[v2 v2]")
		w.want(w.leave(c.request.Member), nil)
		b.join().isParked()
		a.join().ends(nil)
		a.syncBytes(map[string][]byte{b.joined.MemberID: []byte("opaque")}).ends(nil)
		b.sync(nil).ends(nil)
		w.equal(string(b.synced.Assignment), "opaque")
		w.want(w.modern("m", "t").tryEpoch(group.JoinEpoch), kerr.GroupIDNotFound)
	})
}

func TestSilentMemberIsRemoved(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t"), w.classic("b", "t")
		w.form(nil, a, b)
		w.pass(sessionTimeout - 1)
		w.want(w.commit(a.committer()), nil) // A commit counts as a heartbeat.
		w.wantGroup(group.Stable, 2)
		w.pass(1)
		w.want(b.heartbeat(), kerr.UnknownMemberID)
		w.want(a.heartbeat(), kerr.RebalanceInProgress)
	})
}

// linger keeps a member's session alive until just before the rebalance timeout.
func (c *classicClient) linger(want error) {
	for range 6 {
		c.w.want(c.heartbeat(), want)
		c.w.pass(rebalanceTimeout/6 - 1)
	}
}

func TestMemberThatDoesNotRejoinIsRemoved(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t"), w.classic("b", "t")
		w.form(nil, a, b)
		joining := a.join()
		b.linger(kerr.RebalanceInProgress)
		joining.isParked()
		w.pass(time.Second)
		joining.ends(nil)
		w.want(b.heartbeat(), kerr.UnknownMemberID)
	})
}

func TestLeaderThatDoesNotAssignIsRemoved(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t"), w.classic("b", "t")
		a.join().ends(nil)
		b.join()
		a.join().ends(nil)
		syncing := b.sync(nil)
		a.linger(nil)
		syncing.isParked()
		w.pass(time.Second)
		syncing.ends(kerr.RebalanceInProgress)
		w.want(a.heartbeat(), kerr.UnknownMemberID)
	})
}

func TestRebalanceWaitsForAnInvitedMemberOnlyUntilItsSessionEnds(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t"), w.classic("b", "t")
		w.form(nil, a)
		b.request.LearnsIDFirst = true
		b.join().ends(kerr.MemberIDRequired)
		joining := a.join().isParked()
		w.pass(sessionTimeout)
		joining.ends(nil)
		b.join().ends(kerr.UnknownMemberID)
	})
}

func TestInitialDelayLastsWhileMembersArrive(t *testing.T) {
	simulateWith(t, group.Config{RebalanceDelay: 3 * time.Second}, func(w *world) {
		a := w.classic("a", "t")
		joining := a.join()
		w.pass(2 * time.Second)
		w.classic("b", "t").join()
		w.pass(4*time.Second - 1)
		joining.isParked()
		w.pass(1)
		joining.ends(nil)
		w.equal([]any{a.joined.Generation, len(a.joined.Members)}, "[1 2]")
	})
}

func TestStaticMemberRestartsWithoutARebalance(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t").static("one"), w.classic("b", "t").static("two")
		w.form(deal{a: {"t": {0}}, b: {"t": {1}}}, a, b)

		older := w.classic("a", "t").static("one")
		older.join().ends(nil)
		w.equal([]any{older.joined.Leader, len(older.joined.Members)}, []any{a.joined.MemberID, 0})
		newer := w.classic("a", "t").static("one")
		newer.request.CanSkipAssignment = true
		newer.join().ends(nil)
		w.equal([]any{newer.joined.Leader, newer.joined.SkipAssignment}, []any{newer.joined.MemberID, true})
		newer.sync(nil).ends(nil)
		w.equal(newer.assigned(), "map[t:[0]]")
		w.want(b.heartbeat(), nil)

		w.want(a.heartbeat(), kerr.FencedInstanceID)
		w.want(w.commit(a.committer()), kerr.FencedInstanceID)
		w.want(w.leave(a.request.Member), kerr.FencedInstanceID)
		a.join().ends(kerr.FencedInstanceID)
		w.want(w.leave(group.Identity{InstanceID: "one"}), nil)
		w.wantGroup(group.PreparingRebalance, 1)
	})
}

func TestStaticMemberOutlastsARebalanceThatItMisses(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t").static("one"), w.classic("b", "t").static("two")
		a.request.SessionTimeout = time.Minute
		w.form(nil, a, b)
		w.Rebalance("g")
		fenced := b.join().isParked()
		b = w.classic("b", "t").static("two")
		joining := b.join()
		fenced.ends(kerr.FencedInstanceID)
		w.pass(rebalanceTimeout)
		joining.ends(nil)
		w.equal([]any{b.joined.Leader, len(b.joined.Members)}, []any{b.joined.MemberID, 2})
	})
}

func TestParkedJoinEndsWithItsContext(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t"), w.classic("b", "t")
		w.form(nil, a, b)
		ctx, hangUp := context.WithCancel(context.Background())
		nameless, named := w.classic("c", "t").joinUntil(ctx), b.joinUntil(ctx)
		w.wantGroup(group.PreparingRebalance, 3)
		hangUp()
		nameless.ends(context.Canceled)
		named.ends(context.Canceled)
		// Only the member that knows its id can come back.
		w.wantGroup(group.PreparingRebalance, 2)
	})
}

func TestOneSpellingWinsInAClassicGroup(t *testing.T) {
	simulate(t, func(w *world) {
		const full = "/default:t"
		all := []int32{0, 1, 2, 3}
		a, b := w.classic("a", "t"), w.classic("b", full)
		w.form(deal{a: {}, b: {full: all}}, a, b)
		w.form(deal{a: {"t": all}, b: {full: all}}, a, b)
		w.equal([]any{a.assigned(), b.assigned()}, "[map[] map[/default:t:[0 1 2 3]]]")

		// The winner changes its spelling while it still reads under the old one.
		w.form(deal{a: {"t": {0, 1}}, b: {"t": {2, 3}}}, a, b.subscribe(reading{full: {0, 1, 2}}, "t"))
		w.equal([]any{a.assigned(), b.assigned()}, "[map[] map[t:[3]]]")
		w.form(deal{a: {"t": {0, 1}}, b: {"t": {2, 3}}}, a, b.subscribe(reading{"t": {3}}, "t"))
		w.equal([]any{a.assigned(), b.assigned()}, "[map[t:[0 1]] map[t:[2 3]]]")
	})
}

func TestWhoMayCommitToAClassicGroup(t *testing.T) {
	simulate(t, func(w *world) {
		outsider, ghost := group.Committer{Epoch: -1}, group.Committer{Member: group.Identity{ID: "ghost"}, Epoch: 3}
		w.want(w.commit(ghost), kerr.IllegalGeneration)
		w.want(w.commit(outsider), nil)
		w.want(w.commit(ghost), kerr.UnknownMemberID)
		a := w.classic("a", "t")
		a.join().ends(nil)
		w.want(w.commit(outsider), kerr.UnknownMemberID)
		producer := a.committer()
		outsider.Transactional, producer.Transactional = true, true
		w.want(w.commit(outsider), nil)
		w.want(w.commit(producer), nil)
		producer.Epoch++
		w.want(w.commit(producer), kerr.IllegalGeneration)
	})
}
