package group_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/rivulet-streams/rivulet/broker/internal/group"
)

func (w *world) waitStable(members int) call {
	return w.start(func() error {
		_, err := w.WaitStable(context.Background(), "g", members)
		return err
	})
}

func TestWaitStableOutlastsBothCooperativeRounds(t *testing.T) {
	simulate(t, func(w *world) {
		w.waitStable(0).ends(nil)
		waiting := w.waitStable(2)
		a, b := w.classic("a", "t"), w.classic("b", "t")
		w.form(deal{a: {"t": {0, 1, 2, 3}}}, a)
		w.form(deal{a: {"t": {0, 1}}, b: {}}, a.subscribe(a.assigned(), "t"), b)
		waiting.isParked()
		w.form(deal{a: {"t": {0, 1}}, b: {"t": {2, 3}}}, a.subscribe(a.assigned(), "t"), b)
		waiting.ends(nil)

		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		seen, err := w.WaitStable(ctx, "g", 3)
		w.want(err, context.DeadlineExceeded)
		w.equal(len(seen.Members), 2)
	})
}

func TestWaitStableNoticesNewPartitions(t *testing.T) {
	simulate(t, func(w *world) {
		a := w.modern("a", "t").beat()
		w.topics.set("t", 5)
		waiting := w.waitStable(1).isParked()
		a.beat()
		waiting.ends(nil)
	})
}

func TestForcedRebalanceRevokesAndAssignsAgain(t *testing.T) {
	simulate(t, func(w *world) {
		w.equal(w.Rebalance("g"), false)
		a := w.modern("a", "t").beat()
		w.equal(w.Rebalance("g"), true)
		a.beat().wantAt(2, "[]")
		a.beat().wantAt(3, "[t:[0 1 2 3]]")
	})
}

func TestResetAndCloseEndParkedRequests(t *testing.T) {
	simulate(t, func(w *world) {
		a := w.classic("a", "t")
		w.form(nil, a)
		joining := w.classic("b", "t").join().isParked()
		w.Reset(func() {})
		joining.ends(kerr.UnknownMemberID)
		w.want(a.heartbeat(), kerr.UnknownMemberID)

		w.form(nil, w.classic("a", "t"))
		joining, waiting := w.classic("b", "t").join().isParked(), w.waitStable(5)
		w.Close()
		joining.ends(kerr.NotCoordinator)
		waiting.ends(kerr.CoordinatorNotAvailable)
		w.classic("c", "t").join().ends(kerr.CoordinatorNotAvailable)
	})
}

func TestFloodOfGroupsAndMemberIDsLocksNobodyOut(t *testing.T) {
	simulate(t, func(w *world) {
		a := w.classic("a", "t")
		w.form(nil, a)
		const flood = 20_000
		request := w.classic("flood", "t").request
		request.LearnsIDFirst = true
		var first group.Joined
		for i := range flood {
			request.Group = strconv.Itoa(i)
			if i == 0 {
				request.Group = "g"
			}
			joined, err := w.Join(context.Background(), request)
			w.want(err, kerr.MemberIDRequired)
			if i == 0 {
				first = joined
			}
		}
		if n := len(w.List()); n > 16_385 {
			w.t.Fatalf("%d groups are kept", n)
		}
		w.want(a.heartbeat(), nil)
		w.classic("late", "t").static("late").join().isParked()
		b := w.classic("b", "t")
		b.request.Member.ID = first.MemberID
		b.join().ends(kerr.UnknownMemberID)
	})
}

func TestMembersShareOneBudget(t *testing.T) {
	simulate(t, func(w *world) {
		// The requests share one string, so the test itself stays small.
		huge := strings.Repeat("x", 8<<20)
		fill := func() (members int) {
			for ; members < 100; members++ {
				request := w.classic("a").request
				request.Group, request.Protocols = strconv.Itoa(members), []group.Protocol{{Name: huge}}
				if _, err := w.Join(context.Background(), request); errors.Is(err, kerr.GroupMaxSizeReached) {
					break
				}
			}
			return members
		}
		w.equal(fill(), 31)
		w.want(w.modern("m", huge).tryEpoch(group.JoinEpoch), kerr.GroupMaxSizeReached)
		w.pass(sessionTimeout)
		w.equal(fill(), 31)
	})
}

func TestAssignedPartitionsCountTowardsTheBudget(t *testing.T) {
	simulate(t, func(w *world) {
		filler := w.classic("filler").request
		filler.Protocols = []group.Protocol{{Name: strings.Repeat("x", 1<<20)}}
		for i := range 252 {
			filler.Group = strconv.Itoa(i)
			_, err := w.Join(context.Background(), filler)
			w.want(err, nil)
		}
		w.topics.set("t", 16_384)
		w.modern("a", "t").beat()
		w.want(w.modern("b").tryEpoch(group.JoinEpoch), kerr.GroupMaxSizeReached)
	})
}

// BenchmarkClassicRebalance times a whole rebalance: every member joins and syncs.
func BenchmarkClassicRebalance(b *testing.B) {
	for _, size := range []int{3, 100, 3000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			w := newWorld(b, group.Config{})
			defer w.Close()
			requests := make([]group.JoinRequest, size)
			for i := range requests {
				requests[i] = w.classic("member", "t").request
				requests[i].LearnsIDFirst, requests[i].SessionTimeout = true, time.Minute
			}
			// The first generation does not wait for invited members, but later ones do.
			anchor := w.classic("anchor", "t").request
			joined, err := w.Join(b.Context(), anchor)
			w.want(err, nil)
			anchor.Member.ID = joined.MemberID
			for i := range requests {
				invited, _ := w.Join(b.Context(), requests[i])
				requests[i].Member.ID = invited.MemberID
			}
			for b.Loop() {
				w.Rebalance("g")
				var members sync.WaitGroup
				for _, r := range append(requests, anchor) {
					members.Go(func() {
						joined, err := w.Join(b.Context(), r)
						if err == nil {
							_, err = w.Sync(b.Context(), group.SyncRequest{Group: "g", Member: r.Member, Generation: joined.Generation})
						}
						if err != nil {
							b.Error(err)
						}
					})
				}
				members.Wait()
			}
		})
	}
}
