package kafka_test

import (
	"encoding/binary"
	"io"
	"net"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
)

// socket is a bare connection, for what no client library would send.
type socket struct {
	net.Conn
	*rig
	clientID string
}

func (r *rig) dial() socket { return r.dialAs("socket") }

func (r *rig) dialAs(clientID string) socket {
	r.Helper()
	conn, err := net.Dial("tcp", r.broker.Addr())
	r.must(err)
	r.Cleanup(func() { conn.Close() })
	deadline, _ := r.ctx.Deadline()
	r.must(conn.SetDeadline(deadline))
	return socket{conn, r, clientID}
}

func frameOf(version int16, request kmsg.Request) []byte {
	return frameFrom("socket", version, request)
}

// frameFrom encodes a request at a version, or at its newest if that is lower.
func frameFrom(clientID string, version int16, request kmsg.Request) []byte {
	request.SetVersion(min(version, request.MaxVersion()))
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID)).AppendRequest(nil, request, 7)
}

func (s socket) write(data []byte) {
	s.Helper()
	_, err := s.Write(data)
	s.must(err)
}

func readFrame(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(r, frame)
	return frame, err
}

// read returns the next response, which must be to a request like this one.
func (s socket) read(request kmsg.Request) kmsg.Response {
	s.Helper()
	frame, err := readFrame(s)
	s.must(err)
	response, body := request.ResponseKind(), frame[4:]
	if response.IsFlexible() && request.Key() != int16(kmsg.ApiVersions) {
		body = body[1:]
	}
	s.must(response.ReadFrom(body))
	return response
}

func (s socket) ask(version int16, request kmsg.Request) kmsg.Response {
	s.Helper()
	s.write(frameFrom(s.clientID, version, request))
	return s.read(request)
}

func (s socket) expectHangUp() {
	s.Helper()
	if n, err := s.Read(make([]byte, 1)); n > 0 || err == nil || strings.Contains(err.Error(), "timeout") {
		s.Fatalf("the connection is still open: read %d bytes, %v", n, err)
	}
}

func produceRequest(topic string, partition int32, records []byte) *kmsg.ProduceRequest {
	return &kmsg.ProduceRequest{Acks: -1, Topics: []kmsg.ProduceRequestTopic{
		{Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: records}}},
	}}
}

func (s socket) produce(topic string, partition int32, records []byte) kmsg.ProduceResponseTopicPartition {
	s.Helper()
	return s.ask(12, produceRequest(topic, partition, records)).(*kmsg.ProduceResponse).Topics[0].Partitions[0]
}

func fetchRequest(topic string, offset int64, maxBytes int32) *kmsg.FetchRequest {
	from := kmsg.NewFetchRequestTopicPartition()
	from.FetchOffset, from.PartitionMaxBytes = offset, maxBytes
	request := kmsg.NewPtrFetchRequest()
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic, Partitions: []kmsg.FetchRequestTopicPartition{from}}}
	return request
}

func firstPartition(response kmsg.Response) kmsg.FetchResponseTopicPartition {
	return response.(*kmsg.FetchResponse).Topics[0].Partitions[0]
}

func batchOf(values ...string) batch.Batch {
	records := make([]batch.Record, len(values))
	for i, value := range values {
		records[i] = batch.Record{Timestamp: 1, Value: []byte(value)}
	}
	return batch.Build(batch.None, records...)
}

func (r *rig) valuesIn(batches []byte) string {
	r.Helper()
	var values []string
	for b, err := range batch.Split(batches) {
		r.must(err)
		for record, err := range b.Records() {
			r.must(err)
			values = append(values, string(record.Value))
		}
	}
	return strings.Join(values, " ")
}
