package console

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/core"
	"github.com/rivulet-streams/rivulet/broker/internal/web"
	"github.com/rivulet-streams/rivulet/stream"
)

const (
	// A list shows the start of each key and value, and a scan for one message more.
	listedBytes, openedBytes = 512, 256 << 10
	maxHeaders, headerBytes  = 100, 1 << 10
	maxSearch                = 1 << 10
	clientID                 = "rivulet-console"
)

// excerpt is the start of some bytes, of which there are Size. A nil one is null.
type excerpt struct {
	Data []byte
	Size int
}

func excerptOf(data []byte, limit int) *excerpt {
	if data == nil {
		return nil
	}
	return &excerpt{bytes.Clone(data[:min(len(data), limit)]), len(data)}
}

type header struct{ Key, Value *excerpt }

type message struct {
	Partition          int32
	Offset, Timestamp  int64
	Key, Value         *excerpt
	Headers            []header
	HeaderCount        int
	ClientID, Codec    string
	Aborted, Undecided bool
}

func present(m core.Message, opened bool) message {
	shown := message{
		Partition: m.Partition, Offset: m.Offset, Timestamp: m.Timestamp, HeaderCount: len(m.Headers),
		ClientID: m.ClientID, Codec: m.Codec.String(), Aborted: m.Aborted, Undecided: m.Undecided,
	}
	limit := listedBytes
	if opened {
		limit = openedBytes
		for _, h := range m.Headers[:min(len(m.Headers), maxHeaders)] {
			shown.Headers = append(shown.Headers, header{excerptOf([]byte(h.Key), headerBytes), excerptOf(h.Value, headerBytes)})
		}
	}
	shown.Key, shown.Value = excerptOf(m.Key, limit), excerptOf(m.Value, limit)
	return shown
}

type scanRequest struct {
	core.Scan
	// Search is looked for as By says: as "text", as the whole "key", or as a "regex".
	Search, By string
	// Opened asks for one message in full.
	Opened bool
}

func everything(batch.Record) bool { return true }

func (q scanRequest) matcher() (func(batch.Record) bool, error) {
	switch {
	case q.Search == "":
		return everything, nil
	case len(q.Search) > maxSearch:
		return nil, stream.Errorf(stream.ErrTooLarge, "a search can be at most %d bytes long", maxSearch)
	case q.By == "key":
		return func(r batch.Record) bool { return string(r.Key) == q.Search }, nil
	case q.By == "regex":
		pattern, err := regexp.Compile(q.Search)
		if err != nil {
			return nil, stream.Errorf(stream.ErrInvalid, "%v", err)
		}
		return anywhere(pattern.Match), nil
	}
	text := bytes.ToLower([]byte(q.Search))
	return anywhere(func(data []byte) bool { return bytes.Contains(bytes.ToLower(data), text) }), nil
}

func anywhere(holds func([]byte) bool) func(batch.Record) bool {
	return func(r batch.Record) bool {
		return holds(r.Value) || holds(r.Key) || slices.ContainsFunc(r.Headers, func(h batch.Header) bool { return holds([]byte(h.Key)) || holds(h.Value) })
	}
}

func scan(s *core.Session, r *http.Request, q scanRequest) (any, error) {
	match, err := q.matcher()
	if err != nil {
		return nil, err
	}
	if q.Opened {
		q.Limit = 1
	}
	messages := []message{}
	scanned, err := s.Scan(r.Context(), q.Scan, match, func(m core.Message) { messages = append(messages, present(m, q.Opened)) })
	return struct {
		core.Scanned
		Messages []message
	}{scanned, messages}, err
}

// download sends a message's whole value, as a file that no browser will run.
func download(w http.ResponseWriter, r *http.Request) {
	partition, badPartition := strconv.ParseInt(r.FormValue("partition"), 10, 32)
	offset, badOffset := strconv.ParseInt(r.FormValue("offset"), 10, 64)
	if cmp.Or(badPartition, badOffset) != nil {
		web.Respond(w, nil, stream.Errorf(stream.ErrInvalid, "the partition and the offset must be whole numbers"))
		return
	}
	span := core.Span{Partition: int32(partition), From: offset, To: offset + 1}
	var value []byte
	found := false
	_, err := web.Session(r).Scan(r.Context(), core.Scan{Topic: r.FormValue("topic"), Partition: &span.Partition, Rest: []core.Span{span}}, everything,
		func(m core.Message) { value, found = bytes.Clone(m.Value), true })
	if err != nil || !found {
		web.Respond(w, nil, cmp.Or[error](err, stream.Errorf(stream.ErrNotFound, "partition %d holds no message at offset %d", partition, offset)))
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="message-%d-%d.bin"`, partition, offset))
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(value) // It fails only if the caller has gone.
}

type publication struct {
	Topic string
	// Partition is nil to leave the choice to the key, or without one to chance.
	Partition  *int32
	Key, Value []byte
	Headers    []batch.Header
}

func publish(s *core.Session, _ *http.Request, p publication) (any, error) {
	if p.Partition == nil {
		// This comes first for its refusal, which says what a publisher lacks.
		if err := s.CheckProduce(p.Topic); err != nil {
			return nil, err
		}
		topics, err := s.LookUp(core.Show, p.Topic)
		if err = cmp.Or(err, topics[0].Err); err != nil {
			return nil, err
		}
		p.Partition = new(partitionFor(p.Key, topics[0].Partitions))
	}
	record := batch.Record{Timestamp: time.Now().UnixMilli(), Key: p.Key, Value: p.Value, Headers: p.Headers}
	request := core.Produce{AllReplicas: true, Batches: []core.Publication{{Topic: p.Topic, Partition: *p.Partition, Records: batch.Build(batch.None, record)}}}
	s.ClientID = clientID
	s.Produce(&request).Wait()
	return struct {
		Partition int32
		Offset    int64
	}{*p.Partition, request.Batches[0].BaseOffset}, request.Batches[0].Err
}

// partitionFor hashes a key as Kafka's Java client does.
func partitionFor(key []byte, partitions int32) int32 {
	if key == nil {
		return rand.N(partitions)
	}
	return int32(kgo.StickyKeyPartitioner(nil).ForTopic("").Partition(&kgo.Record{Key: key}, int(partitions)))
}
