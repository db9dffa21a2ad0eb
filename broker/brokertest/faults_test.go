package brokertest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/stream"
)

// eager is a stock client that does not pause between tries.
func eager(b *brokertest.Broker, options ...kgo.Opt) *kgo.Client {
	return b.Kafka(append([]kgo.Opt{
		kgo.AllowAutoTopicCreation(), kgo.ProducerLinger(0), kgo.MetadataMinAge(10 * time.Millisecond), kgo.HeartbeatInterval(100 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 5 * time.Millisecond }), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.FetchMaxWait(200 * time.Millisecond),
	}, options...)...)
}

func deadline(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func send(t *testing.T, kafka *kgo.Client, topic, value string) error {
	return kafka.ProduceSync(deadline(t), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr()
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, b *brokertest.Broker, topic string, want ...string) {
	t.Helper()
	if got := b.Values(topic); !slices.Equal(got, want) {
		t.Fatalf("%s holds %q, want %q", topic, got, want)
	}
}

func refused(t *testing.T, err, kind error, mention string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), mention) {
		t.Fatalf("got the error %v, want %q with %q", err, kind, mention)
	}
}

func TestAProducerOutlastsEachEffectAndWritesOnce(t *testing.T) {
	t.Parallel()
	for _, f := range []brokertest.Fault{
		{Request: "produce", Topic: "/default:t", Error: "NOT_LEADER_OR_FOLLOWER", Times: 3},
		{Request: "produce", Disconnect: true, Times: 2},
		{Request: "produce", DropReply: true, Times: 2},
		{Request: "produce", Delay: time.Millisecond, Times: 1},
		{Request: "metadata", Topic: "t", Error: "leader-not-available", Times: 2},
		{Request: "InitProducerId", Error: "COORDINATOR_LOAD_IN_PROGRESS", Times: 2},
	} {
		t.Run(f.String(), func(t *testing.T) {
			b := brokertest.New(t)
			added := b.AddFault(f)
			ok(t, send(t, eager(b), "t", "once"))
			if hits := added.Hits(); hits != f.Times {
				t.Errorf("%d hits", hits)
			}
			holds(t, b, "t", "once")
		})
	}
}

func TestAnErrorSparesWhatItDoesNotMatch(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	b.Maprcli("stream create -path /s -defaultpartitions 2")
	b.AddFault(brokertest.Fault{Request: "produce", Topic: "/s:a", Partition: new(int32(1)), Client: "app", Error: "INVALID_RECORD"})
	b.AddFault(brokertest.Fault{Request: "produce", Topic: "/s:c", Error: "POLICY_VIOLATION"})
	results := eager(b, kgo.ClientID("app"), kgo.ProducerLinger(20*time.Millisecond)).ProduceSync(deadline(t),
		&kgo.Record{Topic: "/s:a", Partition: 0, Value: []byte("a0")}, &kgo.Record{Topic: "/s:a", Partition: 1, Value: []byte("a1")},
		&kgo.Record{Topic: "/s:b", Partition: 1, Value: []byte("b1")}, &kgo.Record{Topic: "/s:c", Value: []byte("c0")})
	for _, r := range results {
		if want := map[string]error{"a1": kerr.InvalidRecord, "c0": kerr.PolicyViolation}[string(r.Record.Value)]; !errors.Is(r.Err, want) {
			t.Errorf("%s: got %v, want %v", r.Record.Value, r.Err, want)
		}
	}
	holds(t, b, "/s:a", "a0")
	if listed := b.Maprcli("stream topic list -path /s -json"); strings.Contains(listed, `"c"`) {
		t.Errorf("a refused produce created its topic: %s", listed)
	}
	ok(t, eager(b).ProduceSync(deadline(t), &kgo.Record{Topic: "/s:a", Partition: 1}).FirstErr())
}

func TestFaultsKeepAPipelinedProducersOrder(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	var faults []brokertest.AddedFault
	for seed, f := range []brokertest.Fault{{Error: "NOT_ENOUGH_REPLICAS"}, {DropReply: true}, {Disconnect: true}, {Delay: time.Millisecond}} {
		f.Request, f.Probability, f.Seed = "produce", 0.15, uint64(seed)
		faults = append(faults, b.AddFault(f))
	}
	kafka := eager(b, kgo.ProducerBatchMaxBytes(512), kgo.ProducerBatchCompression(kgo.NoCompression()))
	var want []string
	for i := range 120 {
		want = append(want, fmt.Sprintf("%200d", i))
		kafka.Produce(t.Context(), &kgo.Record{Topic: "t", Value: []byte(want[i])}, nil)
	}
	ok(t, kafka.Flush(deadline(t)))
	holds(t, b, "t", want...)
	for _, f := range faults {
		f.AwaitHits(1)
	}
}

func TestAHeldRequestIsFreedByClearingItsRule(t *testing.T) {
	t.Parallel()
	for _, f := range []brokertest.Fault{{Request: "produce", BlackHole: true}, {Request: "produce", Delay: time.Hour}, {Outage: true}} {
		t.Run(f.String(), func(t *testing.T) {
			b := brokertest.New(t)
			kafka := eager(b)
			ok(t, send(t, kafka, "t", "before"))
			added := b.AddFault(f)
			sent := make(chan error)
			go func() { sent <- send(t, kafka, "t", "held") }()
			added.AwaitHits(1)
			refused(t, b.Admin().Controls().AwaitMessages(t.Context(), "t", 2, 20*time.Millisecond), stream.ErrTimeout, "it has 1")
			added.Clear()
			ok(t, <-sent)
			holds(t, b, "t", "before", "held")
		})
	}
}

func TestAnOutageEndsByItself(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	kafka := eager(b)
	ok(t, send(t, kafka, "t", "before"))
	b.AddFault(brokertest.Fault{Outage: true, For: 50 * time.Millisecond})
	ok(t, send(t, kafka, "t", "after"))
	holds(t, b, "t", "before", "after")
}

func TestReplicasDownRefuseOnlyAcksAllBelowTheMinimum(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	all := eager(b, kgo.DisableIdempotentWrite(), kgo.RecordRetries(1))
	_, err := kadm.NewClient(all).CreateTopic(deadline(t), 1, 3, map[string]*string{"min.insync.replicas": new("2")}, "t")
	ok(t, err)
	b.AddFault(brokertest.Fault{ReplicasDown: 1})
	ok(t, send(t, all, "t", "two in sync"))
	down := b.AddFault(brokertest.Fault{ReplicasDown: 2})
	if err := send(t, all, "t", "refused"); !errors.Is(err, kerr.NotEnoughReplicas) {
		t.Fatal(err)
	}
	ok(t, send(t, eager(b, kgo.DisableIdempotentWrite(), kgo.RequiredAcks(kgo.LeaderAck())), "t", "leader only"))
	down.Clear()
	ok(t, send(t, all, "t", "healed"))
	holds(t, b, "t", "two in sync", "leader only", "healed")
}

// member is a group consumer that commits all it reads.
type member struct {
	values   chan string
	assigned chan struct{}
}

func join(t *testing.T, b *brokertest.Broker, group, topic string, options ...kgo.Opt) member {
	m := member{make(chan string, 1000), make(chan struct{}, 1000)}
	kafka := eager(b, append(options, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { m.assigned <- struct{}{} }))...)
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for t.Context().Err() == nil {
			kafka.PollFetches(t.Context()).EachRecord(func(r *kgo.Record) { m.values <- string(r.Value) })
			_ = kafka.CommitUncommittedOffsets(t.Context())
		}
	}()
	return m
}

func next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-deadline(t).Done():
		t.Fatal("nothing came")
	}
	return value
}

func TestAConsumerOutlastsErrorsAndRebalances(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	b.Publish("t", "one")
	var faults []brokertest.AddedFault
	for request, code := range map[string]string{
		"find-coordinator": "COORDINATOR_NOT_AVAILABLE", "join-group": "NOT_COORDINATOR", "offset-fetch": "COORDINATOR_LOAD_IN_PROGRESS", "offset-commit": "NOT_COORDINATOR",
	} {
		faults = append(faults, b.AddFault(brokertest.Fault{Request: request, Group: "g", Error: code, Times: 1}))
	}
	faults = append(faults, b.AddFault(brokertest.Fault{Request: "fetch", Topic: "t", Error: "NOT_LEADER_OR_FOLLOWER", Times: 1}))
	m := join(t, b, "g", "t")
	b.AwaitCommitted("g")
	for _, f := range faults {
		f.AwaitHits(1)
	}
	next(t, m.assigned)
	for _, f := range []brokertest.Fault{{Group: "g", Rebalance: true}, {Request: "heartbeat", Rebalance: true, Times: 1}} {
		b.AddFault(f)
		next(t, m.assigned)
		b.AwaitMembers("g", 1)
	}
}

func TestClientsOutlastARestart(t *testing.T) {
	inMemoryAndOnDisk(t, func(t *testing.T, b *brokertest.Broker) {
		producer, m := eager(b), join(t, b, "g", "t")
		ok(t, send(t, producer, "t", "one"))
		b.AwaitCommitted("g")
		next(t, m.assigned)
		b.Restart()
		ok(t, send(t, producer, "t", "two"))
		next(t, m.assigned)
		if got := []string{next(t, m.values), next(t, m.values)}; !slices.Equal(got, []string{"one", "two"}) {
			t.Fatalf("read %q", got)
		}
		holds(t, b, "t", "one", "two")
	})
}

func TestABadRuleIsNamedAndChangesNothing(t *testing.T) {
	t.Parallel()
	controls := brokertest.New(t).Admin().Controls()
	for mention, f := range map[string]brokertest.Fault{
		"no effect":             {Request: "produce"},
		`"prodce"`:              {Request: "prodce", Disconnect: true},
		`"NOT_LEADER"`:          {Error: "NOT_LEADER"},
		"disconnect and error":  {Error: "7", Disconnect: true},
		"does not serve":        {Request: "LeaderAndIsr", Disconnect: true},
		"names no group":        {Request: "fetch", Group: "g", Disconnect: true},
		"names no topic":        {Request: "heartbeat", Topic: "t", Disconnect: true},
		"names no partition":    {Request: "metadata", Partition: new(int32(0)), Disconnect: true},
		"probability is 50":     {Probability: 50, Disconnect: true},
		"times is -1":           {Times: -1, Disconnect: true},
		"needs a probability":   {Seed: 1, Disconnect: true},
		"the whole broker":      {Outage: true, Client: "app"},
		"only Produce":          {ReplicasDown: 1, Request: "fetch"},
		"either a group":        {Rebalance: true},
		`"idle" has no members`: {Rebalance: true, Group: "idle"},
		"a b":                   {Topic: "/s:a b", Disconnect: true},
		"-1s":                   {Delay: -time.Second},
	} {
		if _, err := controls.AddFault(t.Context(), f); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%v: got %v, want an error with %q", f, err, mention)
		}
	}
	if faults, err := controls.Faults(t.Context()); err != nil || len(faults) > 0 {
		t.Fatalf("the broker has %v, %v", faults, err)
	}
}
