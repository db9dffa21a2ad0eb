package brokertest_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestAdvancingTheClockExpiresAndCompactsUnderALiveConsumer(t *testing.T) {
	inMemoryAndOnDisk(t, func(t *testing.T, b *brokertest.Broker) {
		b.Maprcli("maprcli stream create -path /table -ttl 0")
		b.Maprcli("stream edit -path /table -compact true")
		producer, m := eager(b), join(t, b, "g", "t")
		ok(t, send(t, producer, "t", "old"))
		for _, value := range []string{"stale", "fresh"} {
			_, err := b.Producer().SendAll(t.Context(), client.Message{Topic: "/table:t", Key: []byte("k"), Value: []byte(value)})
			ok(t, err)
		}
		b.AwaitCommitted("g")
		assignment := b.Maprcli("stream assign list -path /default -detail")

		b.Advance(8 * brokertest.Day)
		if ahead := time.Until(b.Now()); ahead < 7*brokertest.Day {
			t.Fatalf("the clock is %v ahead", ahead)
		}
		holds(t, b, "t")
		holds(t, b, "/table:t", "fresh")
		var topics kadm.TopicsSet
		topics.Add("t", 0)
		if known, err := kadm.NewClient(producer).DescribeProducers(t.Context(), topics); err != nil || len(known.SortedProducers()) > 0 {
			t.Fatalf("the topic still knows %v, %v", known, err)
		}

		ok(t, send(t, producer, "t", "new"))
		holds(t, b, "t", "new")
		b.AwaitCommitted("g")
		if now := b.Maprcli("stream assign list -path /default -detail"); now != assignment || next(t, m.values)+next(t, m.values) != "oldnew" {
			t.Fatalf("the assignment went from\n%s\nto\n%s", assignment, now)
		}
	})
}

func TestWaitsCountWhatAConsumerWouldGet(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	controls, ctx := b.Admin().Controls(), t.Context()
	refused(t, controls.AwaitMessages(ctx, "/s:t", 1, 0), stream.ErrTimeout, "/s")
	arrived := make(chan error, 1)
	go func() { arrived <- controls.AwaitMessages(ctx, "t", 4, time.Minute) }()

	b.Publish("t", "1", "2", "3")
	kafka := eager(b, kgo.TransactionalID("writer"))
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		ok(t, kafka.BeginTransaction())
		ok(t, send(t, kafka, "t", "4"))
		refused(t, controls.AwaitMessages(ctx, "t", 4, 0), stream.ErrTimeout, "4 messages in t: it has 3")
		ok(t, kafka.EndTransaction(ctx, end))
	}
	ok(t, <-arrived)

	refused(t, controls.AwaitCommitted(ctx, "g", "", 0), stream.ErrTimeout, "no members or cursors")
	refused(t, controls.AwaitCommitted(ctx, "g", "t", 0), stream.ErrTimeout, "committed nothing in partition 0 of /default:t")
	commit(t, b, "g", "t", 5)
	refused(t, controls.AwaitCommitted(ctx, "g", "", 0), stream.ErrTimeout, "committed offset 5")
	// Only the commit marker lies beyond this.
	commit(t, b, "g", "t", 6)
	b.Within(0).AwaitCommitted("g")

	var cut kadm.Offsets
	cut.AddOffset("t", 0, 2, -1)
	_, err := kadm.NewClient(kafka).DeleteRecords(ctx, cut)
	ok(t, err)
	refused(t, controls.AwaitMessages(ctx, "t", 3, 0), stream.ErrTimeout, "it has 2")
}

func TestWaitingForMembers(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	b.Maprcli("stream create -path /s -defaultpartitions 2")
	b.Maprcli("stream topic create -path /s -topic t")
	controls := b.Admin().Controls()
	refused(t, controls.AwaitMembers(t.Context(), "g", 1, 0), stream.ErrTimeout, "it has no members")
	// With nothing to commit, only the member's arrival can end this wait.
	caughtUp := make(chan error, 1)
	go func() { caughtUp <- controls.AwaitCommitted(t.Context(), "g", "", time.Minute) }()
	join(t, b, "g", "/s:t")
	join(t, b, "g", "/s:t")
	b.AwaitMembers("g", 2)
	ok(t, <-caughtUp)
	refused(t, controls.AwaitMembers(t.Context(), "g", 3, 0), stream.ErrTimeout, "stable with 3 members: it is Stable with 2 members")

	stranger := b.As("stranger").Admin().Controls()
	refused(t, stranger.AwaitMembers(t.Context(), "g", 2, 0), stream.ErrDenied, "stranger")
	refused(t, stranger.AwaitCommitted(t.Context(), "g", "", 0), stream.ErrDenied, "stranger")
	refused(t, stranger.AwaitMessages(t.Context(), "/s:t", 1, 0), stream.ErrDenied, "stranger")
}

func TestAMaprcliLineIsSplitAsByAShell(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	b.As("ann").Maprcli(`stream create -path /s \
		-produceperm 'u:ann | u:bob' -consumeperm "u:ann | "u:cy -topicperm u:ann\ \|\ u:di -copyperm ''`)
	info, err := b.As("ann").Admin().StreamInfo(t.Context(), "/s")
	ok(t, err)
	for permission, want := range map[stream.Permission]stream.ACE{
		stream.ProducePerm: "u:ann | u:bob", stream.ConsumePerm: "u:ann | u:cy", stream.TopicPerm: "u:ann | u:di", stream.CopyPerm: "",
	} {
		if got := info.Permissions[permission]; got != want {
			t.Errorf("%s is %q, want %q", permission, got, want)
		}
	}
	for line, mention := range map[string]string{"stream delete -path /s": "Permission denied", "stream info -path '/s": "inside quotes"} {
		if _, err := b.TryMaprcli(line); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// outcome keeps a test's output, and says whether it failed.
type outcome struct {
	testing.TB
	failed bool
	output strings.Builder
}

func (o *outcome) Failed() bool      { return o.failed }
func (o *outcome) Output() io.Writer { return &o.output }

func TestOnlyAFailedTestPrintsTheRefusals(t *testing.T) {
	for _, failed := range []bool{false, true} {
		o := &outcome{failed: failed}
		t.Run("publish", func(t *testing.T) {
			o.TB = t
			if _, err := brokertest.New(o).Producer().SendAll(t.Context(), client.Message{Topic: "/missing:t"}); !errors.Is(err, stream.ErrStreamNotFound) {
				t.Fatal(err)
			}
		})
		if printed := o.output.String(); strings.Contains(printed, "maprcli stream create -path /missing") != failed {
			t.Errorf("failed: %v; printed %q", failed, printed)
		}
	}
}
