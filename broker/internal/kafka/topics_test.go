package kafka_test

import (
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/stream"
)

func (s socket) metadata(allowCreation bool, topics ...kmsg.MetadataRequestTopic) []kmsg.MetadataResponseTopic {
	s.Helper()
	return s.ask(12, &kmsg.MetadataRequest{AllowAutoTopicCreation: allowCreation, Topics: topics}).(*kmsg.MetadataResponse).Topics
}

func named(name string) kmsg.MetadataRequestTopic { return kmsg.MetadataRequestTopic{Topic: &name} }

func TestProvisionalTopics(t *testing.T) {
	t.Parallel()
	log := make(logLines, 10)
	r := openRig(t, log.option)
	r.broker.CreateStream("/open", stream.Options{DefaultPartitions: new(3)})
	r.broker.CreateStream("/closed", stream.Options{AutoCreate: new(false)})
	s := r.dial()

	shown := s.metadata(true, named("/open:t"))[0]
	r.equal("the partitions shown", len(shown.Partitions), 3)
	r.equal("the topics listed", len(s.metadata(true)), 0)
	r.hasCode("a read", firstPartition(s.ask(12, fetchRequest("/open:t", 0, 1))).ErrorCode, nil)
	r.hasCode("an existence check", s.metadata(false, named("/open:t"))[0].ErrorCode, kerr.UnknownTopicOrPartition)
	log.expect(r, "from a client that allows automatic topic creation")
	s.produce("/open:t", 2, batchOf("a"))
	r.equal("the topic once created", s.metadata(false), []kmsg.MetadataResponseTopic{shown})

	r.hasCode("autocreate off", s.metadata(true, named("/closed:t"))[0].ErrorCode, kerr.UnknownTopicOrPartition)
	log.expect(r, `client=socket user=`)
	r.hasCode("no such stream", s.metadata(true, named("/missing:t"))[0].ErrorCode, kerr.InvalidTopicException)
	log.expect(r, `fix="maprcli stream create -path /missing"`)
}

func TestEachSpellingHasItsOwnIDAndIsListedOnce(t *testing.T) {
	t.Parallel()
	r := openRig(t, brokertest.TopicMap("sensor_*:/s"))
	r.broker.CreateStream("/s", stream.Options{})
	s, ids := r.dial(), map[[16]byte]bool{}
	for i, spelling := range []string{"sensor_1", "/s:sensor_1", "/mapr/my.cluster.com/s:sensor_1"} {
		r.equal("the offset", s.produce(spelling, 0, batchOf("a")).BaseOffset, int64(i))
		topic := s.metadata(false, named(spelling))[0]
		r.equal("the name echoed", *topic.Topic, spelling)
		r.equal("the name for its id", *s.metadata(false, kmsg.MetadataRequestTopic{TopicID: topic.TopicID})[0].Topic, spelling)
		ids[topic.TopicID] = true
	}
	r.equal("the ids", len(ids), 3)
	s.produce("/s:other", 0, batchOf("a"))
	s.produce("/default:sensor_1", 0, batchOf("a"))
	topics, err := r.admin.ListTopics(r.ctx)
	r.must(err)
	r.equal("the list", topics.Names(), []string{"/default:sensor_1", "/s:other", "sensor_1"})
}

func TestCreatingAndGrowingTopics(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.broker.CreateStream("/s", stream.Options{DefaultPartitions: new(4), AutoCreate: new(false)})
	r.broker.CreateStream("/log", stream.Options{Changelog: new(true)})
	create := func(name string, partitions int32, replicas int16, settings map[string]*string) error {
		_, err := r.admin.CreateTopic(r.ctx, partitions, replicas, settings, name)
		return err
	}
	grow := func(name string, to int) error {
		responses, err := r.admin.UpdatePartitions(r.ctx, to, name)
		r.must(err)
		return responses[name].Err
	}
	created, err := r.admin.CreateTopic(r.ctx, -1, 3, map[string]*string{"min.insync.replicas": new("2")}, "/s:t")
	r.must(err)
	r.equal("the shape", []int32{created.NumPartitions, int32(created.ReplicationFactor)}, []int32{4, 3})
	r.must(r.publish("/s:t", 3, "production settings work"))
	r.must(create("/log:t", 1, 1, nil))
	_, err = r.admin.ValidateCreateTopics(r.ctx, 1, 1, nil, "only-checked")
	r.must(err)

	for i, c := range []struct{ got, want error }{
		{create("/default:orders", 1, 1, nil), kerr.TopicAlreadyExists},
		{create("t", 0, 1, nil), kerr.InvalidPartitions},
		{create("t", 4097, 1, nil), kerr.InvalidPartitions},
		{create("t", 1, 0, nil), kerr.InvalidReplicationFactor},
		{create("t", 1, 1, map[string]*string{"retention.ms": new("soon")}), kerr.InvalidConfig},
		{create("/missing:t", 1, 1, nil), kerr.InvalidTopicException},
		{grow("orders", 2), kerr.InvalidPartitions},
		{grow("orders", 1), kerr.InvalidPartitions},
		{grow("/log:t", 2), kerr.PolicyViolation},
		{grow("only-checked", 2), kerr.UnknownTopicOrPartition},
		{grow("orders", 3), nil},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
	r.hasCode("the new partition", r.dial().produce("orders", 2, batchOf("a")).ErrorCode, nil)
}

func TestAConsumerFollowsATopicThatIsMadeAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	s := r.dial()
	reader := r.with(kgo.ConsumeTopics("orders"), kgo.MetadataMinAge(10*time.Millisecond), kgo.RetryBackoffFn(func(int) time.Duration { return time.Millisecond }))
	next := func() string {
		for {
			r.must(r.ctx.Err())
			if records := reader.client.PollRecords(r.ctx, 1).Records(); len(records) > 0 {
				return string(records[0].Value)
			}
		}
	}
	s.produce("orders", 0, batchOf("old"))
	r.equal("the first life", next(), "old")
	_, err := r.admin.DeleteTopic(r.ctx, "orders")
	r.must(err)
	s.produce("orders", 0, batchOf("new", "newer"))
	r.equal("the second life", next(), "new")
}
