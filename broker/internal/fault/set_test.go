package fault_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/fault"
	"github.com/rivulet-streams/rivulet/stream"
)

func setOf(t *testing.T, faults ...stream.Fault) *fault.Set {
	t.Helper()
	var set fault.Set
	for _, f := range faults {
		rule, err := fault.Parse(f, stream.Resolver{})
		if err == nil {
			_, err = set.Add(t.Context(), rule)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return &set
}

// play sends heartbeats, and writes d for a delay, e for an error, x for a cut and . for the end of each.
func play(set *fault.Set, requests int) string {
	var outcomes strings.Builder
	for range requests {
		parts := fault.Parts(&kmsg.HeartbeatRequest{Group: "g"}, nil)
		plan := set.Fire(0, kmsg.Heartbeat, "app", parts)
		outcomes.WriteString(strings.Repeat("d", len(plan.Delays)))
		if parts[0].Err != nil {
			outcomes.WriteString("e")
		}
		if plan.Cut != nil {
			outcomes.WriteString("x")
		}
		outcomes.WriteString(".")
	}
	return outcomes.String()
}

func TestRulesPlayInOrderAndDelaysAddUp(t *testing.T) {
	set := setOf(t,
		stream.Fault{Error: "NOT_COORDINATOR", Times: 2},
		stream.Fault{DropReply: true, Delay: time.Second, Times: 1},
		stream.Fault{Delay: time.Second, Times: 3},
	)
	if got, want := play(set, 4), "de.de.ddx.."; got != want || set.Armed() {
		t.Fatalf("played %q, want %q; armed: %v", got, want, set.Armed())
	}
}

func TestARuleSparesOtherCallersAndTheHandshake(t *testing.T) {
	set := setOf(t, stream.Fault{Client: "other", Disconnect: true}, stream.Fault{Group: "other", Disconnect: true}, stream.Fault{Topic: "t", Disconnect: true})
	handshake := set.Fire(0, kmsg.ApiVersions, "other", fault.Parts(kmsg.NewPtrApiVersionsRequest(), nil))
	if got := play(set, 1); got != "." || handshake.Cut != nil {
		t.Fatalf("played %q, and %+v for the handshake", got, handshake)
	}
}

func TestASeedRepeatsItsChoices(t *testing.T) {
	seeded := func(seed uint64) string {
		return play(setOf(t, stream.Fault{Disconnect: true, Probability: 0.25, Seed: seed}), 1000)
	}
	first := seeded(1)
	if hits := strings.Count(first, "x"); hits < 200 || hits > 300 || first != seeded(1) || first == seeded(2) {
		t.Fatalf("%d hits in 1000; repeated: %v", hits, first == seeded(1))
	}
}

func TestARuleEndsWhenItsTimeIsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := setOf(t, stream.Fault{Outage: true, For: time.Minute})
		<-time.After(59 * time.Second)
		during := set.TurnsAway()
		<-time.After(2 * time.Second)
		if synctest.Wait(); !during || set.Armed() || set.TurnsAway() {
			t.Fatalf("turned away during: %v; armed after: %v", during, set.Armed())
		}
	})
}
