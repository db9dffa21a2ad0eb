package limits_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"net"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// socket is a bare connection.
type socket struct{ net.Conn }

func (t *trial) dial() socket {
	t.Helper()
	conn, err := net.Dial("tcp", t.broker.Addr)
	t.must(err)
	t.Cleanup(func() { conn.Close() })
	t.must(conn.SetDeadline(time.Now().Add(process.Patience)))
	return socket{conn}
}

func frameOf(request kmsg.Request) []byte {
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID("limits")).AppendRequest(nil, request, 1)
}

// exchange sends a frame and copies the response, less its size, to w.
func (s socket) exchange(frame []byte, w io.Writer) error {
	if _, err := s.Write(frame); err != nil {
		return err
	}
	return copyFrame(w, s)
}

func copyFrame(w io.Writer, r io.Reader) error {
	var size int32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return err
	}
	_, err := io.CopyN(w, r, int64(size))
	return err
}

// hangsUp sends bytes, and returns an error unless the broker then closes the connection.
func (s socket) hangsUp(sent []byte) error {
	switch err := s.exchange(sent, io.Discard); {
	case err == nil:
		return errors.New("the broker answered, and should have hung up")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return err
	}
	return nil
}

func ask[Response kmsg.Response](s socket, request kmsg.Request) (response Response, _ error) {
	if _, err := s.Write(frameOf(request)); err != nil {
		return response, err
	}
	return receive[Response](s, request)
}

func receive[Response kmsg.Response](r io.Reader, request kmsg.Request) (response Response, _ error) {
	var frame bytes.Buffer
	if err := copyFrame(&frame, r); err != nil {
		return response, err
	}
	response = request.ResponseKind().(Response)
	if frame.Next(4); response.IsFlexible() {
		frame.Next(1)
	}
	return response, response.ReadFrom(frame.Bytes())
}

const batchHeaderSize = 61

// batchOf returns a batch of one record, which takes size bytes before it is
// compressed. The size must be between 2 MiB and 120 MiB, or above 129 MiB.
func batchOf(size int, codec kgo.CompressionCodec) []byte {
	overhead := 13
	if size > 128*mebibyte {
		overhead += 2
	}
	record := kmsg.Record{Length: int32(size - (overhead-5)/2), Value: make([]byte, size-overhead)}
	b := kmsg.RecordBatch{Magic: 2, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, NumRecords: 1, Records: record.AppendTo(nil)}
	if compressor, _ := kgo.DefaultCompressor(codec); compressor != nil {
		compressed, kind := compressor.Compress(new(bytes.Buffer), b.Records)
		b.Records, b.Attributes = compressed, int16(kind)
	}
	return sealed(b)
}

// sealed encodes a batch with its length and checksum.
func sealed(b kmsg.RecordBatch) []byte {
	const lengthEnd, checksumAt = 12, 17
	b.Length = int32(batchHeaderSize - lengthEnd + len(b.Records))
	encoded := b.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[checksumAt:], crc32.Checksum(encoded[checksumAt+4:], crc32.MakeTable(crc32.Castagnoli)))
	return encoded
}

func produceRequest(batches ...[]byte) *kmsg.ProduceRequest {
	request := &kmsg.ProduceRequest{Version: 8, Acks: -1, Topics: []kmsg.ProduceRequestTopic{{Topic: topic}}}
	for i, b := range batches {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, kmsg.ProduceRequestTopicPartition{Partition: int32(i), Records: b})
	}
	return request
}

// produce returns the refusal of a batch, or the failure of the connection.
func (s socket) produce(b []byte) error {
	response, err := ask[*kmsg.ProduceResponse](s, produceRequest(b))
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}

func fetchRequest(version int16, offset int64) *kmsg.FetchRequest {
	return &kmsg.FetchRequest{Version: version, ReplicaID: -1, MaxBytes: math.MaxInt32, Topics: []kmsg.FetchRequestTopic{
		{Topic: topic, Partitions: []kmsg.FetchRequestTopicPartition{{FetchOffset: offset, CurrentLeaderEpoch: -1, PartitionMaxBytes: math.MaxInt32}}},
	}}
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i)
	}
	return names
}

func metadataRequest(names []string) *kmsg.MetadataRequest {
	request := &kmsg.MetadataRequest{Version: 9, AllowAutoTopicCreation: true}
	for i := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &names[i]})
	}
	return request
}
