package kafka_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
)

// inEachProtocol runs a test with producers of both transaction protocols.
func inEachProtocol(t *testing.T, test func(r *rig, producer func(id string, options ...kgo.Opt) *rig)) {
	for name, versions := range map[string]*kversion.Versions{"classic": kversion.V2_8_0(), "version 2": kversion.Stable()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			test(r, func(id string, options ...kgo.Opt) *rig {
				return r.with(append(options, kgo.TransactionalID(id), kgo.MaxVersions(versions))...)
			})
		})
	}
}

// begin opens a transaction that holds a value in each partition of "orders".
func (r *rig) begin(value string) {
	r.Helper()
	r.must(r.client.BeginTransaction())
	r.must(r.publish("orders", 0, value))
	r.must(r.publish("orders", 1, value))
}

func (r *rig) expectCommitted(want string) {
	r.Helper()
	for partition := range int32(2) {
		r.equal("committed values", r.committedValues("orders", partition), want)
	}
}

func TestOnlyCommittedTransactionsAreRead(t *testing.T) {
	inEachProtocol(t, func(r *rig, producer func(string, ...kgo.Opt) *rig) {
		a, b := producer("a"), producer("b")
		a.begin("first")
		b.begin("second")
		r.must(b.client.EndTransaction(r.ctx, kgo.TryCommit))
		r.expectCommitted("")
		r.must(a.client.EndTransaction(r.ctx, kgo.TryAbort))
		r.expectCommitted("second")
		a.begin("third")
		r.must(a.client.EndTransaction(r.ctx, kgo.TryCommit))
		r.expectCommitted("second third")
	})
}

func TestTransactionCreatesItsTopic(t *testing.T) {
	inEachProtocol(t, func(r *rig, producer func(string, ...kgo.Opt) *rig) {
		p := producer("a", kgo.AllowAutoTopicCreation())
		r.must(p.client.BeginTransaction())
		r.must(p.publish("/default:new", 0, "full"))
		r.must(p.client.EndTransaction(r.ctx, kgo.TryCommit))
		r.equal("committed values", r.committedValues("new", 0), "full")
	})
}

func TestTransactionOutlivesOneOfItsTopics(t *testing.T) {
	inEachProtocol(t, func(r *rig, producer func(string, ...kgo.Opt) *rig) {
		r.createTopic("doomed", 1, nil)
		p := producer("a")
		p.begin("kept")
		r.must(p.publish("doomed", 0, "lost"))
		_, err := r.admin.DeleteTopic(r.ctx, "doomed")
		r.must(err)
		r.must(p.client.EndTransaction(r.ctx, kgo.TryCommit))
		r.expectCommitted("kept")
	})
}

func TestSecondProducerFencesTheFirst(t *testing.T) {
	inEachProtocol(t, func(r *rig, producer func(string, ...kgo.Opt) *rig) {
		zombie, successor := producer("a"), producer("a")
		zombie.begin("stale")
		successor.begin("fresh")
		if err := zombie.client.EndTransaction(r.ctx, kgo.TryCommit); !errors.Is(err, kerr.ProducerFenced) {
			r.Fatalf("the fenced producer's commit gave %v", err)
		}
		r.must(successor.client.EndTransaction(r.ctx, kgo.TryCommit))
		r.expectCommitted("fresh")
	})
}

func TestAbandonedTransactionTimesOut(t *testing.T) {
	r := newRig(t)
	p := r.initProducer("a", time.Millisecond)
	r.hasCode("transactional write", p.produce(12, 0, 0, "abandoned"), nil)
	r.must(r.publish("orders", 0, "behind"))
	fetches := r.broker.Kafka(kgo.ConsumeTopics("orders"), kgo.FetchIsolationLevel(kgo.ReadCommitted())).PollFetches(r.ctx)
	r.must(fetches.Err())
	r.equal("first value", string(fetches.Records()[0].Value), "behind")
	r.hasCode("late commit", p.end(4, true), kerr.ProducerFenced)
}

func TestConsumeTransformProduce(t *testing.T) {
	r := newRig(t)
	r.broker.Publish("input", "a")
	options, err := r.broker.ClientConfig().KafkaOptions()
	r.must(err)
	session, err := kgo.NewGroupTransactSession(append(options, kgo.TransactionalID("etl"), kgo.ConsumerGroup("etl"),
		kgo.ConsumeTopics("input"), kgo.FetchMaxWait(50*time.Millisecond), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	r.must(err)
	defer session.Close()
	// The abort rewinds the consumer, so it reads the message again.
	for _, outcome := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		fetches := session.PollFetches(r.ctx)
		r.must(fetches.Err())
		r.must(session.Begin())
		r.must(session.ProduceSync(r.ctx, &kgo.Record{Topic: "orders", Value: fetches.Records()[0].Value}).FirstErr())
		committed, err := session.End(r.ctx, outcome)
		r.must(err)
		r.equal("committed", committed, bool(outcome))
	}
	r.equal("output", r.committedValues("orders", 0), "a")
	cursors, err := r.admin.FetchOffsets(r.ctx, "etl")
	r.must(err)
	r.equal("cursor", cursors["input"][0].At, int64(1))
}

func TestOpenTransactionsSurviveARestart(t *testing.T) {
	onDisk := brokertest.OnDisk(t.TempDir())
	r := newRig(t, onDisk)
	kept, dropped := r.initProducer("kept", time.Minute), r.initProducer("dropped", time.Minute)
	r.hasCode("write", dropped.produce(12, 0, 0, "dropped"), nil)
	r.hasCode("write", kept.produce(12, 0, 0, "before"), nil)
	r.hasCode("cursor", kept.commitCursor(5, 7), nil)
	r.must(r.broker.Close())

	r = openRig(t, onDisk)
	kept.rig = r
	r.expectCursor(-1, kerr.UnstableOffsetCommit)
	r.hasCode("write", kept.produce(12, 0, 1, "after"), nil)
	r.hasCode("commit", kept.end(5, true), nil)
	r.equal("committed values", r.committedValues("orders", 0), "")
	r.initProducer("dropped", time.Minute)
	r.must(r.broker.Close())

	r = openRig(t, onDisk)
	kept.rig = r
	r.hasCode("repeated commit", kept.end(5, true), nil)
	r.equal("committed values", r.committedValues("orders", 0), "before after")
	r.expectCursor(7, nil)
}

func TestToolsSeeAndAbortATransaction(t *testing.T) {
	r := newRig(t)
	r.initProducer("idle", time.Minute)
	p := r.with(kgo.TransactionalID("stuck"))
	p.begin("stuck")
	id, epoch, err := p.client.ProducerID(r.ctx)
	r.must(err)

	for want, request := range map[string]kmsg.ListTransactionsRequest{
		"idle stuck": {DurationFilterMillis: -1},
		"stuck":      {DurationFilterMillis: -1, StateFilters: []string{"Ongoing", "PrepareAbort"}, ProducerIDFilters: []int64{id}},
		"idle":       {DurationFilterMillis: -1, TransactionalIDPattern: new("i.*|stuc")},
		"":           {DurationFilterMillis: time.Hour.Milliseconds(), StateFilters: []string{"Ongoing"}},
	} {
		var ids []string
		for _, listed := range r.send(&request).(*kmsg.ListTransactionsResponse).TransactionStates {
			ids = append(ids, listed.TransactionalID)
		}
		r.equal("listed", strings.Join(ids, " "), want)
	}
	r.hasCode("bad pattern", r.send(&kmsg.ListTransactionsRequest{TransactionalIDPattern: new("a)(b")}).(*kmsg.ListTransactionsResponse).ErrorCode, kerr.InvalidRegularExpression)

	described, err := r.admin.DescribeTransactions(r.ctx, "stuck", "unknown")
	r.must(err)
	stuck := described["stuck"]
	r.equal("description", []any{stuck.State, stuck.ProducerID, stuck.Topics}, []any{"Ongoing", id, kadm.TopicsSet{"orders": {0: {}, 1: {}}}})
	r.equal("unknown id", described["unknown"].Err, kerr.TransactionalIDNotFound)

	first := kadm.TopicsSet{"orders": {0: {}}}
	producers, err := r.admin.DescribeProducers(r.ctx, first)
	r.must(err)
	r.equal("start of the transaction", producers["orders"].Partitions[0].ActiveProducers[id].CurrentTxnStartOffset, int64(0))

	r.must(r.publish("orders", 0, "behind"))
	r.must(r.publish("orders", 1, "behind"))
	for _, c := range []struct {
		marker  kadm.TxnMarkers
		refusal error
		visible string
	}{
		{kadm.TxnMarkers{ProducerID: id, ProducerEpoch: epoch, Topics: first, Commit: true}, kerr.InvalidRequest, ""},
		{kadm.TxnMarkers{ProducerID: id, ProducerEpoch: epoch + 1, Topics: first}, kerr.InvalidProducerEpoch, ""},
		{kadm.TxnMarkers{ProducerID: id, ProducerEpoch: epoch, Topics: first}, nil, "behind"},
	} {
		written, err := r.admin.WriteTxnMarkers(r.ctx, c.marker)
		r.must(err)
		r.equal("marker", written[id].Topics["orders"].Partitions[0].Err, c.refusal)
		r.expectCommitted(c.visible)
	}
}
