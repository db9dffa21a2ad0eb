package kafka_test

import (
	"encoding/binary"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"net"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/broker/internal/batch"
)

// FuzzFrames sends any bytes.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("GET / HTTP/1.1\r\n\r\n"))
	f.Add(slices.Concat(frameOf(9, produceRequest("orders", 0, batchOf("a"))), frameOf(12, fetchRequest("orders", 0, 100))))
	var all []byte
	for _, served := range servedRequests(f) {
		all = append(all, frameOf(served.MaxVersion, kmsg.RequestForKey(served.ApiKey))...)
	}
	f.Add(all)
	f.Fuzz(func(t *testing.T, sent []byte) {
		b := fuzzedBroker(t)
		conn := connectInMemory(t, b)
		go func() { _, _ = conn.Write(sent) }() // The broker may hang up before the end.
		for more := true; more; {
			more = answered(t, conn) != nil
		}
		checkStillServes(t, b)
	})
}

// FuzzRequests sends a few well-formed requests, of any kind and version, with odd values.
func FuzzRequests(f *testing.F) {
	served, random := servedRequests(f), rand.NewChaCha8([32]byte{})
	for i := range served {
		script := make([]byte, 300)
		_, _ = random.Read(script)
		script[0] = byte(i)
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		b := fuzzedBroker(t)
		conn, choices := connectInMemory(t, b), chooser(script)
		for sent := 0; len(choices) > 0 && sent < 8; sent++ {
			api := choose(&choices, served...)
			request := kmsg.RequestForKey(api.ApiKey)
			version := api.MaxVersion - int16(choices.next())%(api.MaxVersion+1)
			choices.fill(reflect.ValueOf(request).Elem(), "")
			_, _ = conn.Write(frameOf(version, request)) // A failure shows as no answer.
			body := answered(t, conn)
			if body == nil {
				conn.Close()
				conn = connectInMemory(t, b)
				continue
			}
			response := request.ResponseKind()
			if body = body[4:]; response.IsFlexible() && api.ApiKey != int16(kmsg.ApiVersions) {
				body = body[1:]
			}
			if err := response.ReadFrom(body); err != nil {
				t.Fatalf("the answer to %T%+v is malformed: %v", request, request, err)
			}
			if _, isLogin := request.(*kmsg.SASLHandshakeRequest); isLogin {
				conn = connectInMemory(t, b)
			}
		}
		checkStillServes(t, b)
	})
}

func servedRequests(f *testing.F) []kmsg.ApiVersionsResponseApiKey {
	response, err := kmsg.NewPtrApiVersionsRequest().RequestWith(f.Context(), brokertest.New(f).Kafka())
	if err != nil {
		f.Fatal(err)
	}
	return response.ApiKeys
}

// failOnWrite fails a test with whatever is logged.
type failOnWrite struct{ t *testing.T }

func (w failOnWrite) Write(line []byte) (int, error) {
	w.t.Errorf("the broker logged: %s", line)
	return len(line), nil
}

// fuzzedBroker has a topic with a message, and fails the test if it recovers from a panic.
func fuzzedBroker(t *testing.T) *brokertest.Broker {
	b := brokertest.New(t, func(config *broker.Config) {
		*config = broker.Config{Logger: slog.New(slog.NewTextHandler(failOnWrite{t}, &slog.HandlerOptions{Level: slog.LevelError}))}
	})
	checkStillServes(t, b)
	return b
}

func checkStillServes(t *testing.T, b *brokertest.Broker) {
	s := socket{Conn: connectInMemory(t, b), rig: &rig{T: t}}
	s.must(s.SetDeadline(time.Now().Add(time.Minute)))
	s.produce("orders", 0, batchOf("a"))
	s.hasCode("publishing", s.produce("untouched", 0, batchOf("a")).ErrorCode, nil)
}

func connectInMemory(t *testing.T, b *brokertest.Broker) net.Conn {
	config := b.ClientConfig()
	conn, err := config.Dial(t.Context(), "tcp", config.Brokers[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

// answered returns the next response, or nil if the broker hangs up or, as some
// requests ask it to, says nothing for a while.
func answered(t *testing.T, conn net.Conn) []byte {
	_ = conn.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
	var size uint32
	if binary.Read(conn, binary.BigEndian, &size) != nil {
		return nil
	}
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	frame := make([]byte, size)
	if _, err := io.ReadFull(conn, frame); err != nil {
		t.Fatalf("a response is cut short: %v", err)
	}
	return frame
}

// chooser makes choices from a fuzzer's bytes, and the first of each once they run out.
type chooser []byte

func (c *chooser) next() (choice byte) {
	if len(*c) > 0 {
		choice, *c = (*c)[0], (*c)[1:]
	}
	return choice
}

func choose[T any](c *chooser, options ...T) T { return options[int(c.next())%len(options)] }

// fill gives a field a value that is likely to get past the first checks, or to be an edge.
func (c *chooser) fill(v reflect.Value, field string) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				c.fill(v.Field(i), v.Type().Field(i).Name)
			}
		}
	case reflect.Pointer:
		if choose(c, true, true, false) {
			v.Set(reflect.New(v.Type().Elem()))
			c.fill(v.Elem(), field)
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			v.SetBytes(c.bytes())
		} else if length := choose(c, 1, 1, 2, 3, 0, -1); length >= 0 {
			v.Set(reflect.MakeSlice(v.Type(), length, length))
			for i := range length {
				c.fill(v.Index(i), field)
			}
		}
	case reflect.String:
		v.SetString(c.text(field))
	case reflect.Bool:
		v.SetBool(choose(c, false, true))
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		largest := int64(math.MaxInt64) >> (64 - v.Type().Bits())
		v.SetInt(choose(c, 0, 0, 0, -1, -1, 1, 1, 2, -2, -3, 4, 4096, 10_000, 10_000, largest, -largest-1))
	}
}

func (c *chooser) text(field string) string {
	if choose(c, false, false, false, true) {
		return choose(c, "", "1", "\xff\x00", ":", "/:", "../s:t", "/mapr/x/s:t", "(", ".*", "__consumer_offsets", "-1", "9223372036854775807")
	}
	switch field {
	case "ProtocolType":
		return "consumer"
	case "Mechanism":
		return "PLAIN"
	case "Name":
		return choose(c, "range", "retention.ms", "cleanup.policy", "max.message.bytes")
	case "Value":
		return choose(c, "compact", "0", "1000")
	case "MemberID":
		return choose(c, "", "orders")
	}
	return choose(c, "orders", "orders", "/default:orders", "new")
}

func (c *chooser) bytes() []byte {
	switch c.next() % 5 {
	case 0:
		return batchOf("a", "b")
	case 1:
		b := batchOf("a")
		b.SetProducer(batch.Producer{ID: int64(choose(c, 0, 1, 2)), BaseSequence: int32(choose(c, 0, 1, math.MaxInt32))})
		return b
	case 2:
		var subscription kmsg.ConsumerMemberMetadata
		c.fill(reflect.ValueOf(&subscription.Topics).Elem(), "")
		return subscription.AppendTo(nil)
	case 3:
		length := min(int(c.next())%32, len(*c))
		raw := (*c)[:length]
		*c = (*c)[length:]
		return raw
	}
	return nil
}
