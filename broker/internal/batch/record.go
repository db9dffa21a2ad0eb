package batch

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Record is one message. A nil Key or Value is null, which differs from empty.
type Record struct {
	Offset int64
	// Timestamp is in Unix milliseconds, or [NoTimestamp].
	Timestamp  int64
	Key, Value []byte
	Headers    []Header
}

// Header is one of a record's headers.
type Header struct {
	Key   string
	Value []byte
}

// Records yields the batch's records in order, and ends with an error if they
// cannot be read. Their bytes may be the batch's own, and last as long.
func (b Batch) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		body, err := b.body()
		if err != nil {
			yield(Record{}, err)
			return
		}
		records := b.scan(body)
		for records.next() {
			if !yield(b.record(&records.current), nil) {
				return
			}
		}
		if records.err != nil {
			yield(Record{}, records.err)
		}
	}
}

// body returns the decompressed records, in memory that is not lent.
func (b Batch) body() ([]byte, error) {
	if b.Codec() == None {
		return b[HeaderSize:], nil
	}
	var scratch scratch
	defer scratch.release()
	body, err := scratch.decompress(b.Codec(), b[HeaderSize:])
	return bytes.Clone(body), err
}

// UncompressedSize is the size that the batch, with its header, would have if
// it were not compressed. That of a nil Batch is 0.
func (b Batch) UncompressedSize() (int, error) {
	if b == nil {
		return 0, nil
	}
	var scratch scratch
	defer scratch.release()
	body, err := scratch.decompress(b.Codec(), b[HeaderSize:])
	return HeaderSize + len(body), err
}

func (b Batch) record(raw *rawRecord) Record {
	r := Record{
		Offset:    b.BaseOffset() + int64(raw.offsetDelta),
		Timestamp: b.int64(baseTimestampAt) + raw.timestampDelta,
		Key:       raw.key,
		Value:     raw.value,
	}
	if b.LogAppendTime() {
		r.Timestamp = b.MaxTimestamp()
	}
	if raw.headerCount > 0 {
		r.Headers = make([]Header, raw.headerCount)
		headers := fields{data: raw.headers}
		for i := range r.Headers {
			r.Headers[i] = Header{Key: string(headers.bytes()), Value: headers.bytes()}
		}
	}
	return r
}

// rawRecord is a record as it is encoded: its length, an unused byte, and then
// these fields. Numbers and lengths are zigzag varints; a negative length is null.
type rawRecord struct {
	timestampDelta int64
	offsetDelta    int32
	key, value     []byte
	headerCount    int32
	headers        []byte // a key and a value for each
}

// scanner steps through a batch's decompressed records without allocating.
type scanner struct {
	rest        []byte
	read, count int
	current     rawRecord
	err         error
}

func (b Batch) scan(body []byte) scanner { return scanner{rest: body, count: b.Count()} }

func (s *scanner) next() bool {
	if s.read >= s.count {
		if len(s.rest) > 0 {
			s.err = fmt.Errorf("%w: %d bytes follow the %d records that the batch declares", kerr.InvalidRecord, len(s.rest), s.count)
		}
		return false
	}
	f := fields{data: s.rest}
	if length := int(f.int32()); length < 1 || length > len(f.data)-f.at {
		f.bad = true
	} else {
		f.data = f.data[:f.at+length]
		f.at++
		s.current.decode(&f)
	}
	if f.bad || f.at != len(f.data) {
		s.err = fmt.Errorf("%w: record %d of %d is missing or malformed", kerr.InvalidRecord, s.read+1, s.count)
		return false
	}
	s.rest = s.rest[f.at:]
	s.read++
	return true
}

func (r *rawRecord) decode(f *fields) {
	r.timestampDelta = f.int64()
	r.offsetDelta = f.int32()
	r.key = f.bytes()
	r.value = f.bytes()
	r.headerCount = f.int32()
	r.headers = f.data[f.at:]
	f.bad = f.bad || r.headerCount < 0
	for i := int32(0); i < r.headerCount && !f.bad; i++ {
		if key := f.bytes(); key == nil {
			f.bad = true
		}
		f.bytes()
	}
}

func (r *rawRecord) appendTo(dst []byte) []byte {
	length := 1 + varintSize(r.timestampDelta) + varintSize(int64(r.offsetDelta)) +
		bytesSize(r.key) + bytesSize(r.value) + varintSize(int64(r.headerCount)) + len(r.headers)
	dst = append(binary.AppendVarint(dst, int64(length)), 0)
	dst = binary.AppendVarint(dst, r.timestampDelta)
	dst = binary.AppendVarint(dst, int64(r.offsetDelta))
	dst = appendBytes(appendBytes(dst, r.key), r.value)
	dst = binary.AppendVarint(dst, int64(r.headerCount))
	return append(dst, r.headers...)
}

// fields reads a record's fields, and remembers whether any was malformed.
type fields struct {
	data []byte
	at   int
	bad  bool
}

func (f *fields) int64() int64 {
	v, n := binary.Varint(f.data[f.at:])
	if n <= 0 {
		f.bad = true
		return 0
	}
	f.at += n
	return v
}

func (f *fields) int32() int32 {
	var zigzag uint32
	for shift := uint(0); shift < 7*binary.MaxVarintLen32 && f.at < len(f.data); shift += 7 {
		c := f.data[f.at]
		f.at++
		zigzag |= uint32(c&0x7f) << shift
		if c < 0x80 {
			f.bad = f.bad || shift == 28 && c > 0x0f
			return int32(zigzag>>1) ^ -int32(zigzag&1)
		}
	}
	f.bad = true
	return 0
}

func (f *fields) bytes() []byte {
	length := int(f.int32())
	if length < 0 {
		return nil
	}
	if length > len(f.data)-f.at {
		f.bad = true
		return nil
	}
	f.at += length
	return f.data[f.at-length : f.at : f.at]
}

func appendBytes(dst, field []byte) []byte {
	if field == nil {
		return binary.AppendVarint(dst, -1)
	}
	return append(binary.AppendVarint(dst, int64(len(field))), field...)
}

// bytesSize holds for null too, since -1 and 0 each take one byte.
func bytesSize(field []byte) int { return varintSize(int64(len(field))) + len(field) }

func varintSize(v int64) int {
	var scratch [binary.MaxVarintLen64]byte
	return binary.PutVarint(scratch[:], v)
}
