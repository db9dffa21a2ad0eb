package bench

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The versions that all three brokers serve, and that name topics.
const (
	produceVersion      = 9
	createTopicsVersion = 7
)

// wire is a bare connection, for the work in which each request must hold
// exactly one record; a client library would batch them.
type wire struct {
	net.Conn
	in   *bufio.Reader
	body []byte
}

func dial(addr string) (*wire, error) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &wire{Conn: conn, in: bufio.NewReader(conn)}, conn.SetDeadline(time.Now().Add(2 * time.Minute))
}

func frame(request kmsg.Request) []byte {
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID("bench")).AppendRequest(nil, request, 1)
}

// receive reads a response with a flexible header.
func (w *wire) receive(response kmsg.Response) error {
	prefix, err := w.in.Peek(4)
	if err != nil {
		return err
	}
	size := 4 + int(binary.BigEndian.Uint32(prefix))
	w.body = append(w.body[:0], make([]byte, size)...)
	if _, err := io.ReadFull(w.in, w.body); err != nil {
		return err
	}
	return response.ReadFrom(w.body[9:])
}

func (w *wire) receiveAck() error {
	response := kmsg.ProduceResponse{Version: produceVersion}
	if err := w.receive(&response); err != nil {
		return err
	}
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}

func (w *wire) produce(request []byte) error {
	if _, err := w.Write(request); err != nil {
		return err
	}
	return w.receiveAck()
}

func (w *wire) createTopics(partitions int32, names ...string) error {
	request := kmsg.CreateTopicsRequest{Version: createTopicsVersion, TimeoutMillis: 60_000}
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: partitions, ReplicationFactor: 1})
	}
	if _, err := w.Write(frame(&request)); err != nil {
		return err
	}
	response := kmsg.CreateTopicsResponse{Version: createTopicsVersion}
	err := w.receive(&response)
	for _, t := range response.Topics {
		err = errors.Join(err, kerr.ErrorForCode(t.ErrorCode))
	}
	return err
}

// oneRecord returns a Produce request, with acks=all, that holds one record of 100 bytes.
func oneRecord(topic string, partition int32) []byte {
	record := kmsg.Record{Value: payload[:100]}
	record.Length = int32(len(record.AppendTo(nil)) - 1)
	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		PartitionLeaderEpoch: -1, Magic: 2, FirstTimestamp: now, MaxTimestamp: now,
		ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, NumRecords: 1, Records: record.AppendTo(nil),
	}
	const lengthEnd, checksumEnd = 12, 21
	encoded := batch.AppendTo(nil)
	batch.Length, batch.CRC = int32(len(encoded)-lengthEnd), int32(crc32.Checksum(encoded[checksumEnd:], crc32.MakeTable(crc32.Castagnoli)))
	return frame(&kmsg.ProduceRequest{Version: produceVersion, Acks: -1, TimeoutMillis: 60_000, Topics: []kmsg.ProduceRequestTopic{
		{Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: batch.AppendTo(nil)}}},
	}})
}
