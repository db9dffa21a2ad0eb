package group_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/rivulet-streams/rivulet/broker/internal/group"
)

func TestPartitionsMoveOnlyOnceTheyAreGivenUp(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.modern("a", "t"), w.modern("b", "t")
		a.beat().wantAt(2, "[t:[0 1 2 3]]")
		b.beat().wantAt(3, "[]")
		a.beat().wantAt(2, "[t:[0 1]]")
		b.beat().wantAt(3, "[]")
		w.equal(spell(w.wantGroup(group.Reconciling, 2).Members[1].Target), "map[t:[2 3]]")
		a.beat().wantAt(3, "[t:[0 1]]")
		w.equal(a.answer.Assignment == nil, true)
		b.beat().wantAt(3, "[t:[2 3]]")
		w.wantGroup(group.Stable, 2)

		w.want(a.tryEpoch(group.LeaveEpoch), nil)
		w.wantGroup(group.Assigning, 1)
		b.beat().wantAt(4, "[t:[0 1 2 3]]")
	})
}

func TestMemberEpochsAreFenced(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.modern("a", "t").beat(), w.modern("b", "t").beat()
		a.beat().beat().wantAt(3, "[t:[0 1]]")
		w.want(a.tryEpoch(2), nil) // It missed one answer.
		w.want(a.tryEpoch(1), kerr.FencedMemberEpoch)
		w.want(a.tryEpoch(4), kerr.FencedMemberEpoch)
		w.want(a.try(func(r *group.ReconcileRequest) { r.Epoch, r.Owned = 2, reading{"t": {0, 3}}.owned() }), kerr.FencedMemberEpoch)

		w.want(w.commit(a.committer(3), 3), nil)
		w.want(w.commit(a.committer(2), 0, 1), nil)
		w.want(w.commit(a.committer(2), 0, 3), kerr.StaleMemberEpoch)
		w.want(w.commit(a.committer(4), 0), kerr.StaleMemberEpoch)
		w.want(w.commit(b.beat().committer(2), 3), kerr.StaleMemberEpoch)
		old, producer := a.committer(3), a.committer(4)
		old.KnowsEpochs, producer.Transactional = false, true
		w.want(w.commit(old, 0), kerr.UnsupportedVersion)
		w.want(w.commit(producer, 0), kerr.IllegalGeneration)

		w.want(w.CheckReader("g", "a", 3), nil)
		w.want(w.CheckReader("g", "a", 2), kerr.StaleMemberEpoch)
		w.want(w.CheckReader("g", "ghost", 3), kerr.UnknownMemberID)
	})
}

func TestRefusedHeartbeats(t *testing.T) {
	simulate(t, func(w *world) {
		type request = group.ReconcileRequest
		for _, refusal := range []struct {
			edit func(*request)
			want error
		}{
			{func(r *request) { r.Group = " " }, kerr.InvalidRequest},
			{func(r *request) { r.InstanceID = new("") }, kerr.InvalidRequest},
			{func(r *request) { r.RebalanceTimeout = nil }, kerr.InvalidRequest},
			{func(r *request) { r.Owned = nil }, kerr.InvalidRequest},
			{func(r *request) { r.Topics = nil }, kerr.InvalidRequest},
			{func(r *request) { r.Epoch = group.PauseEpoch }, kerr.InvalidRequest},
			{func(r *request) { r.Epoch = -3 }, kerr.InvalidRequest},
			{func(r *request) { r.Assignor = new("sticky") }, kerr.UnsupportedAssignor},
			{func(r *request) { r.Pattern = new("(") }, kerr.InvalidRegularExpression},
			{func(r *request) { r.Epoch = 5 }, kerr.UnknownMemberID},
			{func(r *request) { r.Epoch = group.LeaveEpoch }, kerr.GroupIDNotFound},
		} {
			w.want(w.modern("a", "t").try(refusal.edit), refusal.want)
			w.equal(w.List(), "[]")
		}
	})
}

func TestModernTimeouts(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.modern("a", "t").beat(), w.modern("b", "t").beat()
		for range 3 {
			w.want(a.try(func(*group.ReconcileRequest) {}), nil) // It never lets go.
			b.beat().wantAt(3, "[]")
			w.pass(rebalanceTimeout / 3)
		}
		w.want(a.tryEpoch(2), kerr.UnknownMemberID)
		b.beat().wantAt(4, "[t:[0 1 2 3]]")
		w.pass(45*time.Second - 1)
		w.wantGroup(group.Stable, 1)
		w.pass(1)
		empty := w.wantGroup(group.Empty, 0)
		w.equal([]int32{empty.Epoch, empty.TargetEpoch}, "[5 5]")
	})
}

func TestStaticModernMemberKeepsItsPartitions(t *testing.T) {
	simulate(t, func(w *world) {
		a, b, successor := w.modern("a", "t"), w.modern("b", "t"), w.modern("a2", "t")
		a.request.InstanceID, successor.request.InstanceID = new("one"), new("one")
		converge(a, b)
		w.want(successor.tryEpoch(group.JoinEpoch), kerr.UnreleasedInstanceID)
		w.want(a.tryEpoch(group.PauseEpoch), nil)
		b.beat().wantAt(3, "[t:[2 3]]")
		successor.beat().wantAt(3, "[t:[0 1]]")
		w.want(a.tryEpoch(3), kerr.FencedInstanceID)
		w.wantGroup(group.Stable, 2)
	})
}

func TestSubscriptionsFollowTheCatalog(t *testing.T) {
	simulate(t, func(w *world) {
		a := w.modern("a", "later", "il/legal")
		a.request.Pattern = new("log|log-.")
		w.topics.set("log-1", 1)
		w.topics.set("log-10", 1)
		w.topics.set("catalog", 1)
		a.beat().wantAt(2, "[log-1:[0]]")
		w.topics.set("unrelated", 1)
		a.beat().wantAt(2, "[log-1:[0]]")
		w.topics.set("log-1", 2)
		w.topics.set("log", 1)
		a.beat().wantAt(3, "[log:[0] log-1:[0 1]]")
		w.topics.counts["later"] = 1 // A provisional topic brings no new revision.
		a.beat().wantAt(4, "[later:[0] log:[0] log-1:[0 1]]")
		w.topics.set("log-1", 0)
		a.beat().beat().wantAt(5, "[later:[0] log:[0]]")
	})
}

func TestModernMembersShareATopicAcrossSpellings(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.modern("a", "t"), w.modern("b", "/default:t", "t")
		converge(a, b)
		a.wantAt(3, "[t:[0 1]]")
		b.wantAt(3, "[/default:t:[2 3]]")
		b.request.Topics = []string{"t"}
		b.beat().wantAt(3, "[]")
		b.beat().wantAt(4, "[t:[2 3]]")
	})
}

func TestRangeAssignorSplitsTopicsAlike(t *testing.T) {
	simulate(t, func(w *world) {
		w.topics.set("u", 4)
		a, b, c := w.modern("a", "t", "u"), w.modern("b", "t", "u"), w.modern("c", "t", "u")
		c.request.Assignor, c.request.InstanceID = new("range"), new("static")
		converge(b, a, c)
		c.wantAt(4, "[t:[0 1] u:[0 1]]")
		a.wantAt(4, "[t:[2] u:[2]]")
		b.wantAt(4, "[t:[3] u:[3]]")
	})
}

func TestOnlyAChangeOfTheElectedAssignorRebalances(t *testing.T) {
	simulate(t, func(w *world) {
		b, a := w.modern("b", "t"), w.modern("a", "t")
		converge(b, a)
		a.request.Assignor = new("uniform")
		a.beat().wantAt(3, "[t:[2 3]]")
		a.request.Assignor = new("range")
		converge(a, b)
		a.wantAt(4, "[t:[0 1]]")
	})
}

func TestRollingFromOneProtocolToTheOtherAndBack(t *testing.T) {
	simulate(t, func(w *world) {
		all := reading{"t": {0, 1, 2, 3}}
		old := w.classic("old", "t")
		w.form(deal{old: all}, old)

		m := w.modern("new", "t").beat()
		m.wantAt(3, "[]")
		w.equal(w.wantGroup(group.Reconciling, 2).Kind, group.Modern)
		w.want(old.heartbeat(), kerr.RebalanceInProgress)
		w.want(w.commit(old.committer(), 3), nil)
		old.subscribe(all, "t").join().ends(nil)
		old.sync(nil).ends(nil)
		w.equal([]any{old.joined.Generation, old.joined.Leader, old.assigned()}, "[2  map[t:[0 1]]]")
		m.beat().wantAt(3, "[]")
		old.subscribe(old.assigned(), "t").join().ends(nil)
		old.sync(nil).ends(nil)
		w.want(old.heartbeat(), nil)
		m.beat().wantAt(3, "[t:[2 3]]")
		w.wantGroup(group.Stable, 2)

		w.want(m.tryEpoch(group.LeaveEpoch), nil)
		w.equal(w.wantGroup(group.PreparingRebalance, 1).Kind, group.Classic)
		w.want(old.heartbeat(), kerr.RebalanceInProgress)
		old.join().ends(nil)
		w.equal(old.joined.Leader, old.joined.MemberID)
	})
}

func TestStaticMemberChangesProtocolWithoutARebalance(t *testing.T) {
	simulate(t, func(w *world) {
		a, b := w.classic("a", "t").static("one"), w.classic("b", "t")
		w.form(deal{a: {"t": {0, 3}}, b: {"t": {1, 2}}}, a, b)
		m := w.modern("m", "t")
		m.request.InstanceID = new("one")
		m.beat().wantAt(2, "[t:[0 3]]")
		w.want(b.heartbeat(), nil)

		a = w.classic("a", "t").static("one")
		a.join().ends(nil)
		a.sync(nil).ends(nil)
		w.equal(a.assigned(), "map[t:[0 3]]")
		w.want(b.heartbeat(), nil)
		w.equal(w.wantGroup(group.Stable, 2).Kind, group.Classic)
	})
}

func TestEmptyGroupTakesEitherProtocol(t *testing.T) {
	simulate(t, func(w *world) {
		m := w.modern("m", "t").beat()
		worker := w.classic("worker").offering("v1")
		worker.request.ProtocolType = "connect"
		worker.join().ends(kerr.InconsistentGroupProtocol)
		w.want(m.tryEpoch(group.LeaveEpoch), nil)
		worker.join().ends(nil)
		w.equal(w.List(), "[{g classic CompletingRebalance connect}]")
		w.want(w.leave(worker.request.Member), nil)
		w.modern("m", "t").beat().wantAt(2, "[t:[0 1 2 3]]")
	})
}
