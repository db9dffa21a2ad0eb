package differential

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

var (
	idempotentSteps = []step{
		{1, func(s *session) { s.initProducer(pick(s, s.producers...), false) }},
		{1, (*session).bumpEpoch},
		{20, func(s *session) { s.produceInSequence(s.producer(false), nil) }},
		{5, (*session).resend},
		{2, (*session).describeProducers},
	}
	transactionSteps = []step{
		{2, func(s *session) { s.initProducer(pick(s, s.producers...), true) }},
		{14, (*session).produceInTransaction},
		{2, (*session).resend},
		{4, (*session).commitInTransaction},
		{7, (*session).endTransaction},
		{2, (*session).describeTransaction},
		{1, (*session).describeProducers},
	}
)

// strangeProducer is an id that no broker has given out.
const strangeProducer = 1 << 50

// lastAddPartitions is the last AddPartitionsToTxn that is meant for clients.
const lastAddPartitions = 3

// firstOfVersion2 holds the versions at which requests change to the second
// transaction protocol (KIP-890), in which a write adds its own partition and
// each transaction has a new epoch.
var firstOfVersion2 = map[kmsg.Key]int16{kmsg.Produce: 12, kmsg.TxnOffsetCommit: 5, kmsg.EndTxn: 5}

type producer struct {
	transactionalID string
	id              int64
	epoch           int16
	version2        bool
	sequences       map[topicPartition]int32
	// sent holds what resend may send again.
	sent []func() bool
	// open holds the partitions that the present transaction has written to,
	// and refused the sequence numbers with which it failed to.
	open    map[topicPartition]bool
	refused map[partitionEpoch]int32
}

// versions returns those of a request that belong to the producer's transaction protocol.
func (p *producer) versions(key kmsg.Key) (low, high int16) {
	if p.version2 {
		return firstOfVersion2[key], newest
	}
	return 0, firstOfVersion2[key] - 1
}

type topicPartition struct {
	topic     string
	partition int32
}

type partitionEpoch struct {
	topicPartition
	epoch int16
}

func newProducer(transactionalID string, version2 bool) *producer {
	return &producer{
		transactionalID: transactionalID, id: -1, epoch: -1, version2: version2,
		sequences: map[topicPartition]int32{}, open: map[topicPartition]bool{}, refused: map[partitionEpoch]int32{},
	}
}

func (s *session) producer(transactional bool) *producer {
	p := pick(s, s.producers...)
	for p.id < 0 {
		s.initProducer(p, transactional)
	}
	return p
}

// identity returns a producer's id and epoch, or now and then wrong ones.
func (s *session) identity(p *producer) (int64, int16) {
	return mostly(s, p.id, p.id, p.id, p.id, strangeProducer), mostly(s, p.epoch, p.epoch, max(0, p.epoch-1), p.epoch+1)
}

func (s *session) initProducer(p *producer, transactional bool) {
	request := &kmsg.InitProducerIDRequest{ProducerID: -1, ProducerEpoch: -1, TransactionTimeoutMillis: timeoutMillis}
	if transactional {
		request.TransactionalID = mostly(s, &p.transactionalID, new(""))
		request.TransactionTimeoutMillis = mostly[int32](s, timeoutMillis, 0, -1, 1<<30)
		if p.id >= 0 && s.oneIn(2) {
			request.ProducerID, request.ProducerEpoch = s.identity(p)
			if s.transactionState(p.transactionalID) == "Ongoing" {
				// Kafka would let a wrong epoch abort the transaction.
				request.ProducerEpoch = p.epoch
			}
		}
	}
	if response, ok := s.ask(request).(*kmsg.InitProducerIDResponse); ok && s.succeeded() {
		p.id, p.epoch = response.ProducerID, response.ProducerEpoch
		clear(p.sequences)
		clear(p.open)
	}
}

// bumpEpoch is how an idempotent producer starts afresh without asking the broker.
func (s *session) bumpEpoch() {
	p := s.producer(false)
	p.epoch++
	clear(p.sequences)
}

// produceInSequence sends a producer's next batch. In a transaction, announce first adds the partition.
func (s *session) produceInSequence(p *producer, announce func(*topic, int32)) {
	t, partition := s.partition()
	at := topicPartition{t.name, partition}
	d := s.draftBatch()
	d.ProducerID, d.ProducerEpoch = p.id, mostly(s, p.epoch, p.epoch, max(0, p.epoch-1))
	d.FirstSequence = mostly(s, p.sequences[at], 0, p.sequences[at]+1, max(0, p.sequences[at]-1))
	request := produceRequest(t, partition, nil)
	var low, high int16 = 0, newest
	if announce != nil {
		announce(t, partition)
		d.Attributes |= mostly[int16](s, transactionalFlag, transactionalFlag, 0)
		request.TransactionID = &p.transactionalID
		low, high = p.versions(kmsg.Produce)
	}
	request.Topics[0].Partitions[0].Records = s.encode(d)
	send := func() bool {
		attempt := partitionEpoch{at, d.ProducerEpoch}
		// Kafka remembers the first batch of a transaction that it refused, and takes no later one.
		if lowest, ok := p.refused[attempt]; ok && !p.open[at] && d.FirstSequence > lowest {
			return false
		}
		accepted := s.append(request, t, low, high)
		if d.Attributes&transactionalFlag != 0 && !p.open[at] {
			p.open[at], p.refused[attempt] = accepted, d.FirstSequence
			if accepted {
				delete(p.refused, attempt)
			}
		}
		return accepted
	}
	if send() {
		p.sequences[at] = d.FirstSequence + d.NumRecords
	}
	p.sent = append(p.sent, send)
}

// resend repeats one of a producer's recent batches, as a retry would.
func (s *session) resend() {
	if sent := pick(s, s.producers...).sent; len(sent) > 0 {
		pick(s, sent[max(0, len(sent)-mostly(s, 4, 30)):]...)()
	}
}

func (s *session) produceInTransaction() {
	p := s.producer(true)
	s.produceInSequence(p, func(t *topic, partition int32) {
		t.unsureMaximum = true
		if p.version2 || s.oneIn(10) {
			return
		}
		request := &kmsg.AddPartitionsToTxnRequest{TransactionalID: p.transactionalID, Topics: []kmsg.AddPartitionsToTxnRequestTopic{
			{Topic: t.name, Partitions: mostly(s, []int32{partition}, []int32{0, 1}, []int32{0, 9})},
		}}
		request.ProducerID, request.ProducerEpoch = s.identity(p)
		s.askAt(request, 0, lastAddPartitions)
	})
}

func (s *session) commitInTransaction() {
	// With two groups, Kafka would take the announcement of one for both.
	p, g := s.producer(true), s.groups[0]
	if !p.version2 && !s.oneIn(10) {
		announcement := &kmsg.AddOffsetsToTxnRequest{TransactionalID: p.transactionalID, Group: g.name}
		announcement.ProducerID, announcement.ProducerEpoch = s.identity(p)
		s.ask(announcement)
	}
	t, partition := s.partition()
	request := &kmsg.TxnOffsetCommitRequest{
		TransactionalID: p.transactionalID, Group: g.name, Generation: mostly[int32](s, -1, 1), MemberID: mostly(s, "", stranger),
		Topics: []kmsg.TxnOffsetCommitRequestTopic{{Topic: t.name, TopicID: t.id, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{
			{Partition: partition, Offset: s.Int64N(100), LeaderEpoch: -1, Metadata: s.offsetMetadata()},
		}}},
	}
	request.ProducerID, request.ProducerEpoch = s.identity(p)
	low, high := p.versions(kmsg.TxnOffsetCommit)
	s.askAt(request, low, high)
}

func (s *session) endTransaction() {
	p := s.producer(true)
	request := &kmsg.EndTxnRequest{TransactionalID: mostly(s, p.transactionalID, s.prefix+"missing", ""), Commit: s.oneIn(2)}
	request.ProducerID, request.ProducerEpoch = s.identity(p)
	low, high := p.versions(kmsg.EndTxn)
	if response, ok := s.askAt(request, low, high).(*kmsg.EndTxnResponse); ok && s.succeeded() {
		clear(p.open)
		if p.version2 {
			p.id, p.epoch = response.ProducerID, response.ProducerEpoch
			clear(p.sequences)
		}
	}
	s.settleTransaction(p.transactionalID)
}

func (s *session) describeTransaction() {
	s.ask(&kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{pick(s, s.producers...).transactionalID}})
}

func (s *session) describeProducers() {
	t, partition := s.partition()
	s.ask(&kmsg.DescribeProducersRequest{Topics: []kmsg.DescribeProducersRequestTopic{{Topic: t.name, Partitions: []int32{partition}}}})
}
