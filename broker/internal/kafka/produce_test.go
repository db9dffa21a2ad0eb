package kafka_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestEveryCodecRoundTripsInEveryMessageFormat(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	value := strings.Repeat("compressible ", 100)
	for release, versions := range map[string]*kversion.Versions{"0.9": kversion.V0_9_0(), "0.10": kversion.V0_10_2(), "1.1": kversion.V1_1_0(), "newest": kversion.Stable()} {
		for i, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
			topic := fmt.Sprint("t", release, "-", i)
			old := r.with(kgo.MaxVersions(versions), kgo.AllowAutoTopicCreation(), kgo.ProducerBatchCompression(codec), kgo.ConsumeTopics(topic))
			r.must(old.publish(topic, 0, value))
			fetches := old.client.PollFetches(r.ctx)
			r.must(fetches.Err())
			r.equal(topic, string(fetches.Records()[0].Value), value)
			old.client.Close()
		}
	}
}

func TestARefusedPublishCreatesNothing(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	r.broker.CreateStream("/open", stream.Options{DefaultPartitions: new(2)})
	r.broker.CreateStream("/closed", stream.Options{AutoCreate: new(false)})
	corrupt := batchOf("a")
	corrupt[len(corrupt)-2]++
	s := r.dial()
	r.hasCode("a corrupt batch", s.produce("/open:t", 0, corrupt).ErrorCode, kerr.CorruptMessage)
	r.hasCode("no such partition", s.produce("/open:t", 2, batchOf("a")).ErrorCode, kerr.UnknownTopicOrPartition)
	r.hasCode("an illegal name", s.produce("/open:t!", 0, batchOf("a")).ErrorCode, kerr.InvalidTopicException)
	r.hasCode("no such stream", s.produce("/missing:t", 0, batchOf("a")).ErrorCode, kerr.InvalidTopicException)
	refused := s.produce("/closed:t", 0, batchOf("a"))
	r.hasCode("autocreate off", refused.ErrorCode, kerr.UnknownTopicOrPartition)
	r.equal("its message", *refused.ErrorMessage,
		"topic /closed:t does not exist, and its stream has autocreate off; to fix it, run: maprcli stream topic create -path /closed -topic t")
	topics, err := r.admin.ListTopics(r.ctx)
	r.must(err)
	r.equal("the topics", len(topics), 0)
}

func TestWithoutAcksOnlyARefusalIsNoticed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	s, request := r.dial(), produceRequest("orders", 0, batchOf("quiet"))
	request.Acks = 0
	s.write(frameOf(12, request))
	r.equal("the next response", r.valuesIn(firstPartition(s.ask(12, fetchRequest("orders", 0, 1<<20))).RecordBatches), "quiet")
	request.Topics[0].Partitions[0].Partition = 9
	s.write(frameOf(12, request))
	s.expectHangUp()
}

func TestRetriesAreRecognisedAcrossARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r := newRig(t, brokertest.OnDisk(dir))
	s := r.dial()
	id := s.ask(4, kmsg.NewPtrInitProducerIDRequest()).(*kmsg.InitProducerIDResponse).ProducerID
	send := func(epoch int16, sequence int32, wantOffset int64, wantErr error) {
		t.Helper()
		b := batchOf(fmt.Sprint(epoch, ".", sequence))
		b.SetProducer(batch.Producer{ID: id, Epoch: epoch, BaseSequence: sequence})
		result := s.produce("orders", 0, b)
		r.hasCode("the code", result.ErrorCode, wantErr)
		r.equal("the offset", result.BaseOffset, wantOffset)
	}
	for sequence := range int32(6) {
		send(0, sequence, int64(sequence), nil)
	}
	r.must(r.broker.Close())
	r = openRig(t, brokertest.OnDisk(dir))
	s = r.dial()
	send(0, 5, 5, nil)
	send(0, 1, 1, nil)
	send(0, 0, -1, kerr.OutOfOrderSequenceNumber)
	send(0, 7, -1, kerr.OutOfOrderSequenceNumber)
	send(1, 6, -1, kerr.OutOfOrderSequenceNumber)
	send(1, 0, 6, nil)
	send(0, 6, -1, kerr.InvalidProducerEpoch)
	r.equal("the messages", r.committedValues("orders", 0), "0.0 0.1 0.2 0.3 0.4 0.5 1.0")
	r.equal("the next id is new", s.ask(4, kmsg.NewPtrInitProducerIDRequest()).(*kmsg.InitProducerIDResponse).ProducerID > id, true)
}

func TestTopicSettingsBindPublishers(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	s := r.dial()
	r.createTopic("small", 1, map[string]*string{"max.message.bytes": new("100")})
	r.hasCode("too large", s.produce("small", 0, batchOf(strings.Repeat("x", 100))).ErrorCode, kerr.MessageTooLarge)
	r.createTopic("keyed", 1, map[string]*string{"cleanup.policy": new("compact")})
	r.hasCode("no key", s.produce("keyed", 0, batchOf("a")).ErrorCode, kerr.InvalidRecord)
	r.createTopic("fresh", 1, map[string]*string{"message.timestamp.before.max.ms": new("60000")})
	r.hasCode("too old", s.produce("fresh", 0, batchOf("a")).ErrorCode, kerr.InvalidTimestamp)

	r.broker.CreateStream("/stamped", stream.Options{DefaultTimestampType: stream.LogAppendTime})
	before := time.Now().UnixMilli()
	stamp := s.produce("/stamped:t", 0, batchOf("a")).LogAppendTime
	r.equal("the broker's time is given", stamp >= before && stamp <= time.Now().UnixMilli(), true)
	r.equal("and is stored", r.broker.Read("/stamped:t")[0].Timestamp.UnixMilli(), stamp)
}

func TestAnIdleProducerIsForgotten(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	r.broker.CreateStream("/s", stream.Options{ProducerIDExpiry: new(stream.Seconds(3600))})
	s, b := r.dial(), batchOf("a")
	b.SetProducer(batch.Producer{ID: 1})
	for _, c := range []struct {
		after  time.Duration
		offset int64
	}{{time.Second, 0}, {50 * time.Minute, 0}, {20 * time.Minute, 1}} {
		r.broker.Advance(c.after)
		r.equal("the offset of the same batch", s.produce("/s:t", 0, b).BaseOffset, c.offset)
	}
}
