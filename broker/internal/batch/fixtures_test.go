package batch_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy/xerial"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
)

// The fixtures are encoded and decoded by franz-go, so that this package is
// never its own witness.

// framing is one way in which real producers compress.
type framing struct {
	name     string
	codec    batch.Codec
	compress func([]byte) []byte
}

var (
	plain    = framing{"none", batch.None, slices.Clone[[]byte]}
	framings = []framing{
		plain,
		{"gzip", batch.Gzip, compressWith(kgo.GzipCompression())},
		{"snappy", batch.Snappy, compressWith(kgo.SnappyCompression())},
		{"xerial", batch.Snappy, func(src []byte) []byte { return xerial.Encode(nil, src) }},
		{"lz4", batch.LZ4, compressWith(kgo.Lz4Compression())},
		{"zstd", batch.Zstd, compressWith(kgo.ZstdCompression())},
	}
)

func compressWith(codec kgo.CompressionCodec) func([]byte) []byte {
	compressor, err := kgo.DefaultCompressor(codec)
	if err != nil {
		panic(err)
	}
	return func(src []byte) []byte {
		out, _ := compressor.Compress(new(bytes.Buffer), src)
		return out
	}
}

func threeRecords() []batch.Record {
	return []batch.Record{
		{Offset: 0, Timestamp: 2000, Key: []byte("a"), Value: []byte("first")},
		{Offset: 1, Timestamp: 3000, Key: []byte{}, Headers: []batch.Header{{Key: "h", Value: []byte("v")}, {Key: ""}}},
		{Offset: 2, Timestamp: 1000, Value: []byte{}},
	}
}

// draft returns a correct batch that a test can spoil before it is encoded.
func draft(f framing, records []batch.Record) kmsg.RecordBatch {
	d := kmsg.RecordBatch{
		Magic: 2, Attributes: int16(f.codec), PartitionLeaderEpoch: -1,
		NumRecords: int32(len(records)), LastOffsetDelta: int32(len(records) - 1),
		FirstTimestamp: records[0].Timestamp, MaxTimestamp: -1,
		ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
	}
	for _, r := range records {
		encoded := kmsg.Record{TimestampDelta64: r.Timestamp - d.FirstTimestamp, OffsetDelta: int32(r.Offset), Key: r.Key, Value: r.Value}
		for _, h := range r.Headers {
			encoded.Headers = append(encoded.Headers, kmsg.Header(h))
		}
		encoded.Length = int32(len(encoded.AppendTo(nil)) - 1)
		d.Records = encoded.AppendTo(d.Records)
		d.MaxTimestamp = max(d.MaxTimestamp, r.Timestamp)
	}
	d.Records = f.compress(d.Records)
	return d
}

func encode(d kmsg.RecordBatch) []byte { return reseal(d.AppendTo(nil)) }

func reseal(data []byte) []byte {
	binary.BigEndian.PutUint32(data[8:], uint32(len(data)-12))
	binary.BigEndian.PutUint32(data[17:], crc32.Checksum(data[21:], crc32.MakeTable(crc32.Castagnoli)))
	return data
}

// consume returns the records that a consumer finds in batches or messages.
func consume(t rapid.TB, data []byte) []batch.Record {
	t.Helper()
	fetched, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{KeepControlRecords: true},
		&kmsg.FetchResponseTopicPartition{RecordBatches: data}, kgo.DefaultDecompressor(), nil)
	if fetched.Err != nil {
		t.Fatalf("a consumer cannot read it: %v", fetched.Err)
	}
	var records []batch.Record
	for _, r := range fetched.Records {
		record := batch.Record{Offset: r.Offset, Timestamp: r.Timestamp.UnixMilli(), Key: r.Key, Value: r.Value}
		if r.Timestamp.IsZero() {
			record.Timestamp = batch.NoTimestamp
		}
		for _, h := range r.Headers {
			record.Headers = append(record.Headers, batch.Header(h))
		}
		records = append(records, record)
	}
	return records
}

func read(t rapid.TB, b batch.Batch) []batch.Record {
	t.Helper()
	var records []batch.Record
	for r, err := range b.Records() {
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

func validate(t rapid.TB, data []byte) (batch.Batch, batch.Summary) {
	t.Helper()
	b, summary, err := batch.Validate(data)
	if err != nil {
		t.Fatal(err)
	}
	return b, summary
}

func expectRecords(t rapid.TB, got, want []batch.Record) {
	t.Helper()
	same := func(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
	if !slices.EqualFunc(got, want, func(a, b batch.Record) bool {
		return a.Offset == b.Offset && a.Timestamp == b.Timestamp && same(a.Key, b.Key) && same(a.Value, b.Value) &&
			slices.EqualFunc(a.Headers, b.Headers, func(a, b batch.Header) bool { return a.Key == b.Key && same(a.Value, b.Value) })
	}) {
		t.Fatalf("records differ\n got %#v\nwant %#v", got, want)
	}
}

func forEachFraming(t *testing.T, test func(*testing.T, framing)) {
	for _, f := range framings {
		t.Run(f.name, func(t *testing.T) { test(t, f) })
	}
}

// drawRecords returns records numbered from 0, with null, empty and long fields.
func drawRecords(t *rapid.T) []batch.Record {
	field := rapid.OneOf(rapid.Just([]byte(nil)), rapid.Map(rapid.IntRange(0, 200), func(n int) []byte {
		return bytes.Repeat([]byte{byte(n)}, n)
	}))
	records := make([]batch.Record, rapid.IntRange(1, 12).Draw(t, "count"))
	for i := range records {
		r := batch.Record{Offset: int64(i), Timestamp: rapid.Int64Range(0, 1<<42).Draw(t, "timestamp"), Key: field.Draw(t, "key"), Value: field.Draw(t, "value")}
		for range rapid.IntRange(0, 2).Draw(t, "headers") {
			r.Headers = append(r.Headers, batch.Header{Key: rapid.StringN(0, 3, -1).Draw(t, "name"), Value: field.Draw(t, "header")})
		}
		records[i] = r
	}
	return records
}
