package kafka_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestKafkaGoSeesTheTopicItNamedAmongAllTopics(t *testing.T) {
	s := newGroupStage(t)
	listed := func(clientID string) (names []string) {
		for _, topic := range s.dial(clientID).ask(8, &kmsg.MetadataRequest{}).(*kmsg.MetadataResponse).Topics {
			names = append(names, *topic.Topic)
		}
		return names
	}
	s.dial("other").topic("theirs", true)
	s.dial("").topic("t", true)
	s.equal(listed(""), "[t]")
	s.equal(listed("other"), "[]")
	s.Publish("t", "first")
	s.equal(listed(""), "[t]")

	s.dial("").topic("/s:t", false)
	s.equal(listed(""), "[t /s:t]")
	s.equal(listed("other"), "[t]")
}

func TestLibrdkafkaConsumerIsShownProvisionalPartitions(t *testing.T) {
	s := newGroupStage(t)
	connect := func(software, clientID string) *groupWire {
		w := s.dial(clientID)
		w.ask(3, &kmsg.ApiVersionsRequest{ClientSoftwareName: software, ClientSoftwareVersion: "2.0"})
		return w
	}
	consumer, other := connect("librdkafka", "consumer"), connect("kgo", "consumer")
	s.code(consumer.topic("t", false).ErrorCode, kerr.UnknownTopicOrPartition)
	for _, w := range []*groupWire{consumer, other} {
		w.ask(2, &kmsg.FindCoordinatorRequest{CoordinatorKey: "g"})
	}
	s.equal(len(consumer.topic("t", false).Partitions), 2)
	s.code(other.topic("t", false).ErrorCode, kerr.UnknownTopicOrPartition)
	s.code(connect("librdkafka", "admin").topic("t", false).ErrorCode, kerr.UnknownTopicOrPartition)

	// The hint for a second connection lapses, so a stalled machine needs another try.
	second := connect("librdkafka", "consumer")
	for shown := false; !shown; shown = second.topic("t", false).ErrorCode == 0 {
		consumer.ask(2, &kmsg.FindCoordinatorRequest{CoordinatorKey: "g"})
	}
}

func (w *groupWire) fetchCode() int16 {
	w.t.Helper()
	return w.ask(4, &kmsg.FetchRequest{MaxBytes: 1 << 20, Topics: []kmsg.FetchRequestTopic{
		{Topic: "t", Partitions: []kmsg.FetchRequestTopicPartition{{PartitionMaxBytes: 1 << 20}}},
	}}).(*kmsg.FetchResponse).Topics[0].Partitions[0].ErrorCode
}

func TestConsumersAreNudgedOnceWhenATopicOutgrowsWhatTheyWereShown(t *testing.T) {
	s := newGroupStage(t)
	waiting, starting := s.dial("waiting"), s.dial("starting")
	waiting.topic("t", true)
	starting.topic("t", true)
	id := waiting.joinAlone(9)
	s.equal(waiting.offsets(7, "g", 0, 1), "[-1 -1]")
	s.code(waiting.fetchCode(), nil)
	s.code(waiting.heartbeat(4, id), nil)

	s.createTopic("t", 3)
	for _, w := range []*groupWire{waiting, starting} {
		s.code(w.fetchCode(), kerr.NotLeaderForPartition)
		s.code(w.fetchCode(), nil)
	}
	s.code(waiting.heartbeat(4, id), kerr.RebalanceInProgress)
	s.equal(waiting.offsets(7, "g", 0, 1, 2), "[-1 -1 0]")

	s.code(s.dial("waiting").fetchCode(), nil) // kafka-go comes back on a new connection.
	late := s.dial("late")
	s.code(late.fetchCode(), nil)
	s.equal(late.offsets(7, "another", 2), "[-1]")
}

func TestNobodyIsNudgedWhenATopicIsCreatedAsShown(t *testing.T) {
	s := newGroupStage(t)
	w := s.dial("waiting")
	w.topic("t", true)
	id := w.joinAlone(9)
	w.offsets(7, "g", 0, 1)
	w.fetchCode()
	s.Publish("t", "first")
	s.code(w.fetchCode(), nil)
	s.code(w.heartbeat(4, id), nil)
}
