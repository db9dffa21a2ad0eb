package core_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
	"github.com/rivulet-streams/rivulet/stream"
)

var replicationSeeds = flag.Uint64("replication-seeds", 3, "how many seeds each replication topology runs")

func TestReplicationUnderRandomPausesAndPowerCuts(t *testing.T) {
	t.Parallel()
	for name, edges := range map[string]string{
		"chain": "ab bc cd", "many-to-one": "ad bd cd", "multi-master": "ab ba bc",
		"ring": "ab bc ca", "diamond": "ab ac bd cd", "mesh": "ab ba bc cb ac ca",
	} {
		for seed := range *replicationSeeds {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				n := &network{
					site: newSite(t, "/a", "/b", "/c", "/d"), random: rand.New(rand.NewPCG(seed, uint64(len(edges)))),
					edges: strings.Fields(edges), imports: seed%2 == 0,
				}
				for range 150 {
					n.step()
				}
				n.finish()
				n.verify()
			})
		}
	}
}

// network drives four streams, a to d. Each alone writes to the topic with its
// letter, and all of them write to "shared".
type network struct {
	*site
	random *rand.Rand
	// The first linked of edges have been set up.
	edges  []string
	linked int
	// imports has streams also copied by archive. That moves cursors only forwards,
	// so they are then committed only at their topic's own stream.
	imports bool

	serial          int
	committed, open []act
	commits         []act
}

// act is a message published, or a cursor committed, at one stream.
type act struct {
	stream, topic string
	partition     int32
	offset        int64
	value         string
}

func (a act) in(stream string) core.PartitionRef {
	return core.PartitionRef{Topic: "/" + stream + ":" + a.topic, Partition: a.partition}
}

func (n *network) letter() string { return string("abcd"[n.random.IntN(4)]) }

func ends(edge string) (source, replica string) { return "/" + edge[:1], "/" + edge[1:] }

func (n *network) step() {
	a := act{stream: n.letter(), partition: n.random.Int32N(2)}
	a.topic = []string{a.stream, a.stream, "shared"}[n.random.IntN(3)]
	edge := n.random.IntN(len(n.edges))
	source, replica := ends(n.edges[edge])
	switch roll := n.random.IntN(100); {
	case roll < 35:
		n.committed = append(n.committed, n.write(a, false)...)
	case roll < 50:
		n.open = append(n.open, n.write(a, true)...)
	case roll < 58:
		n.decide(roll%2 == 0)
	case roll < 70:
		n.moveCursor(a)
	case roll < 72:
		n.cutPower()
	case roll < 76 && n.imports:
		n.load(replica, n.export(source))
	case edge >= n.linked:
		n.linkNext()
	case roll < 88:
		n.must(n.PauseReplica(n.t.Context(), source, replica))
	default:
		n.must(n.ResumeReplica(n.t.Context(), source, replica))
		if roll < 90 {
			n.cutPower()
		}
	}
}

func (n *network) linkNext() {
	source, replica := ends(n.edges[n.linked])
	n.link(source, replica, stream.AutoSetupOptions{LinkOptions: stream.LinkOptions{Synchronous: new(n.random.IntN(3) == 0)}})
	n.linked++
}

func (n *network) write(a act, transactional bool) (written []act) {
	values := make([]string, 1+n.random.IntN(3))
	for i := range values {
		n.serial++
		values[i] = fmt.Sprint(a.stream, n.serial)
	}
	for a.offset = n.send(a.in(a.stream), transactional, values...); len(values) > 0; a.offset++ {
		a.value, values = values[0], values[1:]
		written = append(written, a)
	}
	return written
}

func (n *network) decide(commit bool) {
	if len(n.open) == 0 {
		return
	}
	if n.endTransaction(commit); commit {
		n.committed = append(n.committed, n.open...)
	}
	n.open = nil
}

// moveCursor commits only once all is linked: before that, no commit is later than another.
func (n *network) moveCursor(a act) {
	if a.topic = a.stream; !n.imports && n.linked == len(n.edges) {
		a.topic = n.letter()
	}
	if _, a.offset = n.contents(a.in(a.stream)); a.offset > 0 {
		n.commit("readers", a.in(a.stream), a.offset)
		n.commits = append(n.commits, a)
	}
}

func (n *network) finish() {
	n.decide(true)
	for n.linked < len(n.edges) {
		n.linkNext()
	}
	// A resume looks for missed work, so one too many would hide a lost wake-up.
	for _, source := range n.streams {
		replicas, err := n.Replicas(n.t.Context(), source)
		n.must(err)
		for _, r := range replicas {
			if r.Paused {
				n.must(n.ResumeReplica(n.t.Context(), source, string(r.Path)))
			}
		}
	}
	n.settle()
}

// sources returns the streams from which some way leads to one, and that one.
func (n *network) sources(to string) string {
	for range n.edges {
		for _, edge := range n.edges {
			if strings.Contains(to, edge[1:]) {
				to += edge[:1]
			}
		}
	}
	return to
}

func (n *network) verify() {
	for _, here := range []string{"a", "b", "c", "d"} {
		for _, topic := range []string{"a", "b", "c", "d", "shared"} {
			for partition := range int32(2) {
				n.verifyPartition(act{stream: here, topic: topic, partition: partition})
			}
		}
	}
}

func (n *network) verifyPartition(p act) {
	sources, at := n.sources(p.stream), p.in(p.stream)
	reaching := func(acts []act) []act {
		return slices.DeleteFunc(slices.Clone(acts), func(a act) bool {
			return a.topic != p.topic || a.partition != p.partition || !strings.Contains(sources, a.stream)
		})
	}
	got, end := n.contents(at)
	want := reaching(n.committed)
	slices.SortStableFunc(want, func(a, b act) int { return int(a.offset - b.offset) })
	moved := false
	for _, m := range got {
		// Each must be the next of its own stream's.
		i := slices.IndexFunc(want, func(a act) bool { return a.stream == m.value[:1] })
		if i < 0 || want[i].value != m.value {
			n.t.Fatalf("%v has %s twice, out of order or uncommitted: %v", at, m.value, got)
		}
		moved = moved || want[i].offset != m.offset
		want = slices.Delete(want, i, i+1)
	}
	if len(want) > 0 {
		n.t.Fatalf("%v lacks %v", at, want)
	}
	if p.topic == "shared" {
		if moved && !n.showsConflict(sources) {
			n.t.Fatalf("%v has messages at new offsets, and no link to it says so", at)
		}
		return
	}
	if original, originalEnd := n.contents(p.in(p.topic)); strings.Contains(sources, p.topic) && (!slices.Equal(got, original) || end != originalEnd) {
		n.t.Fatalf("%v holds %v up to %d, want %v up to %d", at, got, end, original, originalEnd)
	}
	latest := int64(core.NoOffset)
	for _, commit := range reaching(n.commits) {
		latest = commit.offset
	}
	if cursor := n.cursor("readers", at); cursor != latest {
		n.t.Fatalf("the cursor in %v is %d, want the last of %v", at, cursor, reaching(n.commits))
	}
}

func (n *network) showsConflict(sources string) bool {
	for _, source := range sources {
		replicas, err := n.Replicas(n.t.Context(), "/"+string(source))
		n.must(err)
		if slices.ContainsFunc(replicas, func(r stream.Replica) bool {
			return r.Problem != nil && strings.Contains(r.Problem.Message, ": shared.")
		}) {
			return true
		}
	}
	return false
}
