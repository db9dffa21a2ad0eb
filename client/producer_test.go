package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestMessageArrivesWhole(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		want := client.Record{
			Topic: "/s:t", Partition: 2, Key: []byte("k"), Value: []byte{0, 0xff},
			Headers:   []client.Header{{Key: "h", Value: []byte("1")}, {Key: "h", Value: []byte("2")}},
			Timestamp: time.UnixMilli(1_700_000_000_123),
		}
		position := s.send(client.Message{Topic: "/s:t", Partition: new(int32(2)), Key: want.Key, Value: want.Value, Headers: want.Headers, Timestamp: want.Timestamp})
		if got := s.Read("/s:t"); position != want.Position() || !reflect.DeepEqual(got, []client.Record{want}) {
			s.Fatalf("sent to %v and read %v, want %v", position, got, want)
		}
	})
}

func TestKeysHashAsInJava(t *testing.T) {
	s := newScene(t)
	const partitions = 97
	s.ok(s.Admin().CreateTopic(s.ctx, "/s", "t", stream.TopicOptions{Partitions: new(partitions)}))
	// What org.apache.kafka.common.utils.Utils.murmur2 returns for each key.
	for key, hash := range map[string]int32{"21": -973932308, "foobar": -790332482, "abc": 479470107} {
		if got, want := s.send(client.Message{Topic: "/s:t", Key: []byte(key)}).Partition, hash&0x7fffffff%partitions; got != want {
			t.Errorf("key %q went to partition %d, want %d", key, got, want)
		}
	}
}

func TestRacingFirstPublishesMakeOneTopic(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		const racers = 64
		var race sync.WaitGroup
		start := make(chan struct{})
		for i := range racers {
			producer := s.As("").Producer()
			race.Go(func() {
				<-start
				if _, err := producer.Send(s.ctx, client.Message{Topic: "/s:t", Key: []byte{byte(i)}}); err != nil {
					s.Error(err)
				}
			})
		}
		close(start)
		race.Wait()
		if topics := s.topics("/s"); len(topics) != 1 || topics[0].Partitions != 3 {
			s.Fatalf("the topics are %v, want one with 3 partitions", topics)
		}
		if got := len(s.Read("/s:t")); got != racers {
			s.Fatalf("read %d messages, want %d", got, racers)
		}
	})
}

func TestRefusalsAreTyped(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		s.CreateStream("/closed", stream.Options{AutoCreate: new(false)})
		long := "/" + strings.Repeat("x", 250)
		s.CreateStream(long, stream.Options{})
		for _, c := range []struct {
			user    string
			message client.Message
			want    error
			says    string
		}{
			{"", client.Message{Topic: "/none:t"}, stream.ErrStreamNotFound, "maprcli stream create -path /none"},
			{"", client.Message{Topic: "/closed:t"}, stream.ErrAutoCreateOff, "maprcli stream topic create -path /closed -topic t"},
			{"", client.Message{Topic: "/s:a b"}, stream.ErrInvalid, `"a b"`},
			{"", client.Message{}, stream.ErrInvalid, "empty"},
			{"", client.Message{Topic: long + ":t"}, stream.ErrInvalid, "249"},
			{"", client.Message{Topic: "/s:t", Partition: new(int32(3))}, stream.ErrNotFound, "no partition 3"},
			{"", client.Message{Topic: "/s:t", Partition: new(int32(-1))}, stream.ErrNotFound, "no partition -1"},
			{"", client.Message{Topic: "/s:t", Value: make([]byte, 33<<20)}, stream.ErrTooLarge, "/s:t"},
			{"mallory", client.Message{Topic: "/s:t"}, stream.ErrDenied, "mallory"},
		} {
			_, err := s.As(c.user).Producer().Send(s.ctx, c.message)
			if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.says) {
				s.Errorf("publishing to %.20q: got %v, want %q saying %q", c.message.Topic, err, c.want, c.says)
			}
		}
		if topics := s.topics("/s"); len(topics) != 0 {
			s.Errorf("refused messages made %v", topics)
		}
	})
}

func TestProducerFollowsChangesToItsTopic(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		admin, message := s.Admin(), client.Message{Topic: "/s:t", Partition: new(int32(0))}
		s.sendTo("/s:t", 0, "first")
		s.sendTo("/s:other", 0, "a")

		s.ok(admin.EditTopic(s.ctx, "/s", "t", stream.TopicOptions{Partitions: new(5)}))
		s.sendTo("/s:t", 4, "grown")
		s.sendTo("/s:t", 0, "second")
		if got := len(s.Read("/s:t")); got != 3 {
			s.Fatalf("read %d messages, want 3", got)
		}

		s.ok(admin.DeleteTopic(s.ctx, "/s", "t"))
		s.sendTo("/s:t", 0, "again")
		s.same(s.Values("/s:t"), "again")

		s.ok(admin.EditStream(s.ctx, "/s", stream.Options{AutoCreate: new(false)}))
		s.ok(admin.DeleteTopic(s.ctx, "/s", "t"))
		_, err := s.Producer().Send(s.ctx, message)
		s.refused(err, stream.ErrAutoCreateOff)
		s.ok(admin.CreateTopic(s.ctx, "/s", "t", stream.TopicOptions{}))
		s.sendTo("/s:t", 0, "by hand")

		// The sequence starts over, and must not be taken for a retry.
		s.ok(admin.EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ProducePerm: "u:other", stream.CopyPerm: "u:other"}}))
		_, err = s.Producer().Send(s.ctx, message)
		s.refused(err, stream.ErrDenied)
		s.ok(admin.EditStream(s.ctx, "/s", stream.Options{Permissions: stream.Permissions{stream.ProducePerm: "p"}}))
		s.sendTo("/s:t", 0, "allowed")
		s.same(s.Values("/s:t"), "by hand", "allowed")
		s.sendTo("/s:other", 0, "b")
		s.same(s.Values("/s:other"), "a", "b")

		s.ok(admin.DeleteStream(s.ctx, "/s"))
		_, err = s.Producer().Send(s.ctx, message)
		s.refused(err, stream.ErrStreamNotFound)
	})
}

func TestSendRecoversFromFewerPartitions(t *testing.T) {
	s := newScene(t)
	message := client.Message{Topic: "/s:t", Key: []byte("b")}
	if s.send(message).Partition == 0 {
		t.Fatal("the test needs a key that misses partition 0")
	}
	s.ok(s.Admin().DeleteTopic(s.ctx, "/s", "t"))
	s.ok(s.Admin().CreateTopic(s.ctx, "/s", "t", stream.TopicOptions{Partitions: new(1)}))
	if got := s.send(message); got.Partition != 0 || got.Offset != 0 {
		t.Fatalf("sent to %v", got)
	}
}

func TestFlushAndCloseReportQueuedFailures(t *testing.T) {
	s := newScene(t)
	producer, err := client.NewProducer(s.ClientConfig())
	s.ok(err)
	s.ok(producer.Queue(s.ctx, client.Message{Topic: "/s:t"}))
	s.ok(producer.Flush(s.ctx))

	s.ok(s.Admin().DeleteStream(s.ctx, "/s"))
	for range 50 {
		_ = producer.Queue(s.ctx, client.Message{Topic: "/s:t"})
	}
	err = producer.Flush(s.ctx)
	s.refused(err, stream.ErrStreamNotFound)
	if failure, _ := errors.AsType[*client.SendError](err); failure.Failed != 50 {
		t.Fatalf("%d failures were reported, want 50", failure.Failed)
	}
	s.ok(producer.Flush(s.ctx))

	_ = producer.Queue(s.ctx, client.Message{Topic: "/s:t"})
	s.refused(producer.Close(), stream.ErrStreamNotFound)
	_, err = producer.Send(s.ctx, client.Message{Topic: "t"})
	s.refused(err, client.ErrClosed)
}

func TestQueuedMessagesOutliveTheirContextAndKeepOrder(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		var want []string
		for i := range 300 {
			value := strconv.Itoa(i)
			if i == 150 {
				value = strings.Repeat("large", 300_000)
			}
			ctx, cancel := context.WithCancel(s.ctx)
			s.ok(s.Producer().Queue(ctx, client.Message{Topic: "/s:t", Key: []byte("k"), Value: []byte(value)}))
			cancel()
			want = append(want, value)
		}
		s.ok(s.Producer().Flush(s.ctx))
		if got := s.Values("/s:t"); !reflect.DeepEqual(got, want) {
			s.Fatalf("read %.8q", got)
		}
	})
}

func TestEverySpellingReachesOneTopic(t *testing.T) {
	s := newScene(t, brokertest.TopicMap("mapped*:/s"))
	config := s.ClientConfig()
	config.DefaultStream = "/s"
	inStream, err := client.NewProducer(config)
	s.ok(err)
	spellings := []string{"mapped", "/s:mapped", "/mapr/my.cluster.com/s:mapped", "/tmp/../s:mapped"}
	for _, spelling := range spellings {
		s.sendTo(spelling, 0, spelling)
	}
	s.same(s.Values("mapped"), spellings...)

	_, err = inStream.SendAll(s.ctx, client.Message{Topic: "t", Value: []byte("short")}, client.Message{Topic: "/default:t", Value: []byte("full")})
	s.ok(errors.Join(err, inStream.Close()))
	s.same(s.Values("/s:t"), "short")
	s.same(s.Values("t"), "full")
}

func TestProducerUsesEachStreamsCompression(t *testing.T) {
	s := newScene(t)
	for compression, codec := range map[stream.Compression]kgo.CompressionCodecType{
		stream.CompressionOff: kgo.CodecNone, stream.CompressionLZ4: kgo.CodecLz4,
		stream.CompressionZlib: kgo.CodecGzip, stream.CompressionLZF: kgo.CodecSnappy,
	} {
		s.CreateStream("/"+string(compression), stream.Options{Compression: compression})
		topic := fmt.Sprintf("/%s:t", compression)
		s.send(client.Message{Topic: topic, Value: bytes.Repeat([]byte("text"), 1000)})
		fetches := s.Kafka(kgo.ConsumeTopics(topic)).PollFetches(s.ctx)
		s.ok(fetches.Err())
		if got := fetches.Records()[0].Attrs.CompressionType(); got != uint8(codec) {
			t.Errorf("%s was stored with codec %d, want %d", compression, got, codec)
		}
	}
}

func TestFranzGoUnderBothNameForms(t *testing.T) {
	inMemoryAndOnDisk(t, func(s scene) {
		for _, names := range [][2]string{{"a", "/default:a"}, {"/default:b", "b"}, {"/s:c", "/s:c"}} {
			overTCP, err := kgo.NewClient(kgo.SeedBrokers(s.Addr()), kgo.AllowAutoTopicCreation())
			s.ok(err)
			s.Cleanup(overTCP.Close)
			s.ok(overTCP.ProduceSync(s.ctx, &kgo.Record{Topic: names[0], Value: []byte("hello")}).FirstErr())
			fetches := s.Kafka(kgo.ConsumeTopics(names[1])).PollFetches(s.ctx)
			s.ok(fetches.Err())
			if got := fetches.Records()[0]; got.Topic != names[1] || string(got.Value) != "hello" {
				s.Errorf("published to %s, and read %q from %s", names[0], got.Value, got.Topic)
			}
		}
	})
}
