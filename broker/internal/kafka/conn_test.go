package kafka_test

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/rivulet-streams/rivulet/broker"
)

// logLines hands each line of a broker's log to a test.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func (l logLines) option(config *broker.Config) {
	config.Logger = slog.New(slog.NewTextHandler(l, nil))
}

func (l logLines) expect(r *rig, text string) {
	r.Helper()
	select {
	case line := <-l:
		if !strings.Contains(line, text) {
			r.Fatalf("the log says %s, want %q", line, text)
		}
	case <-r.ctx.Done():
		r.Fatalf("the log does not say %q", text)
	}
}

func TestWhatIsNotUnderstoodEndsTheConnectionAndIsLogged(t *testing.T) {
	t.Parallel()
	log := make(logLines, 10)
	r := openRig(t, log.option)
	claim := func(size uint32, key kmsg.Key) []byte {
		return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(nil, size), uint16(key))
	}
	truncated := frameOf(12, produceRequest("orders", 0, batchOf("a")))
	truncated = truncated[:len(truncated)-9]
	binary.BigEndian.PutUint32(truncated, uint32(len(truncated)-4))
	tooNew := frameOf(12, kmsg.NewPtrMetadataRequest())
	tooNew[7] = 99

	for cause, sent := range map[string][]byte{
		"probably HTTP":                           []byte("GET / HTTP/1.1\r\n\r\n"),
		"TLS handshake":                           {0x16, 3, 1, 2, 0, 1},
		"exceeds the limit of 104857600":          claim(100<<20+1, kmsg.Produce),
		"exceeds the limit of 8388608":            claim(8<<20+1, kmsg.Metadata),
		"does not start with a request header":    {0, 0, 0, 0},
		"Produce request of version 12 is malfor": truncated,
		"Metadata version 99 is not supported":    tooNew,
		"(ShareFetch) is not supported":           frameOf(1, kmsg.NewPtrShareFetchRequest()),
	} {
		s := r.dial()
		s.write(sent)
		s.expectHangUp()
		log.expect(r, cause)
	}
}

func TestATooNewApiVersionsIsToldWhatToTry(t *testing.T) {
	t.Parallel()
	s := openRig(t).dial()
	frame := frameOf(3, &kmsg.ApiVersionsRequest{})
	frame[7] = 99
	s.write(frame)
	response := s.read(&kmsg.ApiVersionsRequest{Version: 0}).(*kmsg.ApiVersionsResponse)
	s.hasCode("the answer", response.ErrorCode, kerr.UnsupportedVersion)
	retry := &kmsg.ApiVersionsRequest{ClientSoftwareName: "test", ClientSoftwareVersion: "1"}
	s.hasCode("the retry", s.ask(response.ApiKeys[0].MaxVersion, retry).(*kmsg.ApiVersionsResponse).ErrorCode, nil)
}

// Frames of all sizes, cut at random, cross every boundary of the read buffers.
func TestPipelinedRequestsAreAnsweredInOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	s, random := r.dial(), rand.New(rand.NewPCG(1, 2))
	var requests []kmsg.Request
	var values []string
	var sent []byte
	for i := range 400 {
		var request kmsg.Request = &kmsg.MetadataRequest{}
		if random.IntN(10) > 0 {
			values = append(values, fmt.Sprint(i, strings.Repeat("x", random.IntN(1<<[]int{4, 4, 4, 10, 12, 16, 18}[random.IntN(7)]))))
			request = produceRequest("orders", 0, batchOf(values[len(values)-1]))
		}
		requests, sent = append(requests, request), append(sent, frameOf(9, request)...)
	}
	var writer errgroup.Group
	writer.Go(func() (err error) {
		for len(sent) > 0 && err == nil {
			n := min(len(sent), 1+random.IntN(1<<random.IntN(19)))
			_, err = s.Write(sent[:n])
			sent = sent[n:]
		}
		return err
	})
	next := int64(0)
	for _, request := range requests {
		if response, ok := s.read(request).(*kmsg.ProduceResponse); ok {
			r.equal("the offset", response.Topics[0].Partitions[0].BaseOffset, next)
			next++
		}
	}
	r.must(writer.Wait())
	r.equal("all is read back", slices.Equal(r.broker.Values("orders"), values), true)
}

func TestHalfSentFramesAndStalledReadersHoldUpNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	large := batchOf(strings.Repeat("x", 900<<10))
	r.hasCode("publishing", r.dial().produce("orders", 0, large).ErrorCode, nil)
	for range 20 {
		claim := frameOf(12, produceRequest("orders", 0, large))[:100<<10]
		binary.BigEndian.PutUint32(claim, 100<<20)
		r.dial().write(claim)
		r.dial().write(slices.Repeat(frameOf(12, fetchRequest("orders", 0, 1<<20)), 50))
	}
	s := r.dial()
	r.equal("the next offset", s.produce("orders", 0, large).BaseOffset, int64(1))
	r.equal("the bytes read", len(firstPartition(s.ask(12, fetchRequest("orders", 1, 1<<20))).RecordBatches), len(large))
}
