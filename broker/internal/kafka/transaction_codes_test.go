package kafka_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/stream"
)

// rawProducer sends what a client library would not, in any version.
type rawProducer struct {
	*rig
	id       string
	producer int64
	epoch    int16
}

func (r *rig) initProducer(id string, timeout time.Duration) *rawProducer {
	r.Helper()
	response := r.send(&kmsg.InitProducerIDRequest{TransactionalID: &id, TransactionTimeoutMillis: int32(timeout.Milliseconds()), ProducerID: -1, ProducerEpoch: -1}).(*kmsg.InitProducerIDResponse)
	r.hasCode("InitProducerId", response.ErrorCode, nil)
	return &rawProducer{r, id, response.ProducerID, response.ProducerEpoch}
}

func (p *rawProducer) add(version int16, topic string, partitions ...int32) (codes []int16) {
	request := &kmsg.AddPartitionsToTxnRequest{TransactionalID: p.id, ProducerID: p.producer, ProducerEpoch: p.epoch,
		Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: topic, Partitions: partitions}}}
	for _, partition := range p.upTo(kmsg.AddPartitionsToTxn, version).send(request).(*kmsg.AddPartitionsToTxnResponse).Topics[0].Partitions {
		codes = append(codes, partition.ErrorCode)
	}
	return codes
}

func (p *rawProducer) produce(version int16, partition, sequence int32, value string) int16 {
	b := batch.Build(batch.None, batch.Record{Value: []byte(value)})
	b.SetProducer(batch.Producer{ID: p.producer, Epoch: p.epoch, BaseSequence: sequence, Transactional: true})
	request := &kmsg.ProduceRequest{TransactionID: &p.id, Acks: -1,
		Topics: []kmsg.ProduceRequestTopic{{Topic: "orders", Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: b}}}}}
	return p.upTo(kmsg.Produce, version).send(request).(*kmsg.ProduceResponse).Topics[0].Partitions[0].ErrorCode
}

func (p *rawProducer) addGroup(version int16) int16 {
	request := &kmsg.AddOffsetsToTxnRequest{TransactionalID: p.id, ProducerID: p.producer, ProducerEpoch: p.epoch, Group: "billing"}
	return p.upTo(kmsg.AddOffsetsToTxn, version).send(request).(*kmsg.AddOffsetsToTxnResponse).ErrorCode
}

func (p *rawProducer) commitCursor(version int16, offset int64) int16 {
	return p.commitCursorAs(version, -1, offset)
}

func (p *rawProducer) commitCursorAs(version int16, generation int32, offset int64) int16 {
	request := &kmsg.TxnOffsetCommitRequest{TransactionalID: p.id, ProducerID: p.producer, ProducerEpoch: p.epoch, Group: "billing", Generation: generation,
		Topics: []kmsg.TxnOffsetCommitRequestTopic{{Topic: "orders", Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{{Offset: offset}}}}}
	return p.upTo(kmsg.TxnOffsetCommit, version).send(request).(*kmsg.TxnOffsetCommitResponse).Topics[0].Partitions[0].ErrorCode
}

func (p *rawProducer) end(version int16, commit bool) int16 {
	request := &kmsg.EndTxnRequest{TransactionalID: p.id, ProducerID: p.producer, ProducerEpoch: p.epoch, Commit: commit}
	return p.upTo(kmsg.EndTxn, version).send(request).(*kmsg.EndTxnResponse).ErrorCode
}

func (r *rig) expectCursor(offset int64, refusal error) {
	r.Helper()
	request := &kmsg.OffsetFetchRequest{Group: "billing", RequireStable: true, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: "orders", Partitions: []int32{0}}}}
	cursor := r.upTo(kmsg.OffsetFetch, 7).send(request).(*kmsg.OffsetFetchResponse).Topics[0].Partitions[0]
	r.equal("cursor", []any{cursor.Offset, kerr.ErrorForCode(cursor.ErrorCode)}, []any{offset, refusal})
}

func TestTransactionCodesFollowTheVersion(t *testing.T) {
	r := newRig(t)
	p := r.initProducer("a", time.Minute)
	r.equal("adding a missing partition", p.add(3, "orders", 0, 2), []int16{kerr.OperationNotAttempted.Code, kerr.UnknownTopicOrPartition.Code})
	r.hasCode("unannounced Produce v10", p.produce(10, 0, 0, "x"), kerr.InvalidTxnState)
	r.hasCode("unannounced Produce v11", p.produce(11, 0, 0, "x"), kerr.TransactionAbortable)
	r.hasCode("unannounced TxnOffsetCommit v3", p.commitCursor(3, 1), kerr.InvalidTxnState)
	r.hasCode("unannounced TxnOffsetCommit v4", p.commitCursor(4, 1), kerr.TransactionAbortable)
	r.hasCode("commit of nothing", p.end(4, true), kerr.InvalidTxnState)
	r.hasCode("first batch missing", p.produce(12, 1, 1, "x"), kerr.OutOfOrderSequenceNumber)
	r.hasCode("stale member", p.commitCursorAs(5, 3, 1), kerr.IllegalGeneration)
	r.hasCode("write", p.produce(12, 0, 0, "x"), nil)

	r.initProducer("a", time.Minute)
	r.hasCode("fenced AddPartitionsToTxn v1", p.add(1, "orders", 0)[0], kerr.InvalidProducerEpoch)
	r.hasCode("fenced AddPartitionsToTxn v2", p.add(2, "orders", 0)[0], kerr.ProducerFenced)
	r.hasCode("fenced AddOffsetsToTxn v1", p.addGroup(1), kerr.InvalidProducerEpoch)
	r.hasCode("fenced AddOffsetsToTxn v2", p.addGroup(2), kerr.ProducerFenced)
	r.hasCode("fenced EndTxn v1", p.end(1, true), kerr.InvalidProducerEpoch)
	r.hasCode("fenced EndTxn v5", p.end(5, false), kerr.ProducerFenced)
	r.hasCode("fenced Produce", p.produce(12, 0, 0, "x"), kerr.InvalidProducerEpoch)
	r.hasCode("fenced and stale TxnOffsetCommit", p.commitCursorAs(5, 3, 1), kerr.InvalidProducerEpoch)
	r.expectCommitted("")
}

func TestRetryOfAnAbortedBatchIsNotAcknowledged(t *testing.T) {
	r := newRig(t)
	p := r.initProducer("a", time.Minute)
	r.hasCode("add", p.add(3, "orders", 0)[0], nil)
	r.hasCode("write", p.produce(9, 0, 0, "x"), nil)
	r.hasCode("retry", p.produce(9, 0, 0, "x"), nil)
	r.hasCode("abort", p.end(3, false), nil)
	r.hasCode("late retry", p.produce(9, 0, 0, "x"), kerr.InvalidTxnState)
}

func TestPendingCursors(t *testing.T) {
	commitPlainly := func(r *rig) {
		r.must(r.admin.CommitAllOffsets(r.ctx, "billing", kadm.Offsets{"orders": {0: {Topic: "orders", At: 9}}}))
	}
	remakeTopic := func(r *rig) {
		_, err := r.admin.DeleteTopic(r.ctx, "orders")
		r.must(err)
		r.createTopic("orders", 2, nil)
	}
	for name, c := range map[string]struct {
		meanwhile func(*rig)
		commit    bool
		want      int64
	}{
		"commit":               {func(*rig) {}, true, 7},
		"abort":                {func(*rig) {}, false, -1},
		"a later plain commit": {commitPlainly, true, 9},
		"the topic is deleted": {remakeTopic, true, -1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			p := r.initProducer("a", time.Minute)
			r.hasCode("AddOffsetsToTxn", p.addGroup(3), nil)
			r.hasCode("TxnOffsetCommit", p.commitCursor(3, 7), nil)
			r.expectCursor(-1, kerr.UnstableOffsetCommit)
			c.meanwhile(r)
			r.hasCode("EndTxn", p.end(3, c.commit), nil)
			r.expectCursor(c.want, nil)
		})
	}
}

func TestTransactionsRespectPermissions(t *testing.T) {
	r := newRig(t)
	r.broker.CreateStream("/private", stream.Options{})
	r.createTopic("/private:secret", 1, nil)
	owner := r.initProducer("a", time.Minute)
	r.hasCode("the owner's add", owner.add(3, "/private:secret", 0)[0], nil)

	other := r.as("other")
	r.hasCode("another's add", other.initProducer("b", time.Minute).add(3, "/private:secret", 0)[0], kerr.TopicAuthorizationFailed)
	impostor := rawProducer{other, "a", owner.producer, owner.epoch}
	r.hasCode("another's commit", impostor.end(3, true), kerr.TransactionalIDAuthorizationFailed)
	described, err := other.admin.DescribeTransactions(r.ctx, "a")
	r.must(err)
	r.equal("topics shown to another", len(described["a"].Topics), 0)
}
