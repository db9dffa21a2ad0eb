package batch_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
)

func TestValidateRefuses(t *testing.T) {
	good := encode(draft(plain, threeRecords()))
	spoil := func(edit func(*kmsg.RecordBatch)) []byte {
		d := draft(plain, threeRecords())
		edit(&d)
		return encode(d)
	}
	withByte := func(at int, value byte) []byte {
		data := slices.Clone(good)
		data[at] = value
		return data
	}
	holding := func(codec batch.Codec, records ...byte) []byte {
		return spoil(func(d *kmsg.RecordBatch) {
			d.Attributes, d.NumRecords, d.LastOffsetDelta, d.Records = int16(codec), 1, 0, records
		})
	}
	long := draft(plain, []batch.Record{{Value: bytes.Repeat([]byte("abcd"), 1000)}}).Records
	validate(t, holding(batch.None, 12, 0, 0, 0, 1, 1, 0))

	for name, c := range map[string]struct {
		data []byte
		want *kerr.Error
	}{
		"nothing":              {nil, kerr.InvalidRecord},
		"cut short":            {good[:len(good)-1], kerr.InvalidRecord},
		"two batches":          {slices.Concat(good, good), kerr.InvalidRecord},
		"zeros after a batch":  {slices.Concat(good, make([]byte, 20)), kerr.CorruptMessage},
		"negative length":      {withByte(8, 0xff), kerr.CorruptMessage},
		"half a header":        {reseal(slices.Clone(good[:40])), kerr.CorruptMessage},
		"old format":           {withByte(16, 1), kerr.InvalidRecord},
		"unknown format":       {withByte(16, 3), kerr.CorruptMessage},
		"flipped bit":          {withByte(70, good[70]^1), kerr.CorruptMessage},
		"base offset":          {withByte(7, 1), kerr.InvalidRecord},
		"too large":            {holding(batch.None, make([]byte, batch.MaxSize)...), kerr.MessageTooLarge},
		"no records":           {spoil(func(d *kmsg.RecordBatch) { d.NumRecords, d.LastOffsetDelta, d.Records = 0, -1, nil }), kerr.InvalidRecord},
		"count against range":  {spoil(func(d *kmsg.RecordBatch) { d.LastOffsetDelta++ }), kerr.InvalidRecord},
		"count too high":       {spoil(func(d *kmsg.RecordBatch) { d.NumRecords, d.LastOffsetDelta = 1<<30, 1<<30-1 }), kerr.InvalidRecord},
		"count too low":        {spoil(func(d *kmsg.RecordBatch) { d.NumRecords, d.LastOffsetDelta = 2, 1 }), kerr.InvalidRecord},
		"control batch":        {batch.Marker(1, 0, true, 0), kerr.InvalidRecord},
		"no sequence":          {spoil(func(d *kmsg.RecordBatch) { d.ProducerID = 0 }), kerr.InvalidRecord},
		"empty record":         {holding(batch.None, 0), kerr.InvalidRecord},
		"slack in a record":    {holding(batch.None, 14, 0, 0, 0, 1, 1, 0, 0), kerr.InvalidRecord},
		"key overruns":         {holding(batch.None, 12, 0, 0, 0, 8, 1, 0), kerr.InvalidRecord},
		"negative headers":     {holding(batch.None, 12, 0, 0, 0, 1, 1, 1), kerr.InvalidRecord},
		"null header key":      {holding(batch.None, 16, 0, 0, 0, 1, 1, 2, 1, 1), kerr.InvalidRecord},
		"endless varint":       {holding(batch.None, 0x8c, 0x80, 0x80, 0x80, 0x80, 0, 0, 0, 0, 1, 1, 0), kerr.InvalidRecord},
		"unknown codec":        {holding(5, long...), kerr.UnknownServerError},
		"not gzip":             {holding(batch.Gzip, long...), kerr.UnknownServerError},
		"not lz4":              {holding(batch.LZ4, long...), kerr.UnknownServerError},
		"not zstd":             {holding(batch.Zstd, long...), kerr.UnknownServerError},
		"S2 posing for snappy": {holding(batch.Snappy, s2.Encode(nil, long)...), kerr.UnknownServerError},
	} {
		if _, _, err := batch.Validate(c.data); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want.Message)
		}
	}
}

func TestValidateRefusesEveryCutOfCompressedRecords(t *testing.T) {
	forEachFraming(t, func(t *testing.T, f framing) {
		whole := encode(draft(f, threeRecords()))
		for size := batch.HeaderSize; size < len(whole); size++ {
			if _, _, err := batch.Validate(reseal(slices.Clone(whole[:size]))); err == nil {
				t.Errorf("accepted %d of %d bytes", size, len(whole))
			}
		}
	})
}

func TestValidateCorrects(t *testing.T) {
	forEachFraming(t, func(t *testing.T, f framing) {
		misnumbered := threeRecords()
		misnumbered[1].Offset = 700
		noMaximum, stamped := draft(f, threeRecords()), draft(f, threeRecords())
		noMaximum.MaxTimestamp = -1
		stamped.Attributes |= 0x08
		good := encode(draft(f, threeRecords()))
		for _, data := range [][]byte{encode(draft(f, misnumbered)), encode(noMaximum), encode(stamped), slices.Concat(good, good[:30])} {
			b, _ := validate(t, data)
			expectRecords(t, consume(t, b), threeRecords())
			if b.MaxTimestamp() != 3000 || b.Codec() != f.codec {
				t.Errorf("got max timestamp %d and %v", b.MaxTimestamp(), b.Codec())
			}
		}
	})
}

func TestZstdStopsAtTheLimit(t *testing.T) {
	d := draft(plain, threeRecords())
	d.Attributes, d.Records = int16(batch.Zstd), zstdClaiming(batch.MaxUncompressedSize+1)
	if _, _, err := batch.Validate(encode(d)); !errors.Is(err, kerr.MessageTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestBatchesOfUnusualSizeAreReadWholeAtTheSameTime(t *testing.T) {
	const size = 17 << 20
	var readers sync.WaitGroup
	for _, codec := range []batch.Codec{batch.Snappy, batch.LZ4} {
		readers.Go(func() {
			value := bytes.Repeat([]byte{byte(codec)}, size)
			b, _, err := batch.Validate(batch.Build(codec, batch.Record{Value: value}))
			if err != nil {
				t.Errorf("%v: %v", codec, err)
				return
			}
			for record, err := range b.Records() {
				if err != nil || !bytes.Equal(record.Value, value) {
					t.Errorf("%v: read %d bytes that differ, and %v", codec, len(record.Value), err)
				}
			}
		})
	}
	readers.Wait()
}

func TestARecordsHeadersAreLimited(t *testing.T) {
	headers := make([]batch.Header, 1<<18+1)
	if _, _, err := batch.Validate(batch.Build(batch.None, batch.Record{Headers: headers[1:]})); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, _, err := batch.Validate(batch.Build(batch.None, batch.Record{Headers: headers})); !errors.Is(err, kerr.InvalidRecord) {
		t.Errorf("past the limit: %v", err)
	}
}

// zstdClaiming returns a frame that holds one byte and declares size.
func zstdClaiming(size uint32) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte("\x28\xb5\x2f\xfd\x80\x00"), size), 9, 0, 0, 'x')
}

func TestClaimedLengthsGetNoMemory(t *testing.T) {
	const claim = 200 << 20
	for codec, records := range map[batch.Codec][]byte{
		batch.Snappy: append(binary.AppendUvarint(nil, claim), 0, 'x'),
		batch.Zstd:   zstdClaiming(claim),
	} {
		d := draft(plain, threeRecords())
		d.Attributes, d.Records = int16(codec), records
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := batch.Validate(encode(d))
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; err == nil || spent > 4<<20 {
			t.Errorf("%v: allocated %d bytes and gave %v", codec, spent, err)
		}
	}
}

func TestValidateAllocatesNothingWithoutCompression(t *testing.T) {
	data := encode(draft(plain, threeRecords()))
	if allocations := testing.AllocsPerRun(10, func() {
		if _, _, err := batch.Validate(data); err != nil {
			t.Fatal(err)
		}
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestRules(t *testing.T) {
	b, summary := validate(t, batch.Build(batch.Snappy, append(threeRecords(), batch.Record{Timestamp: batch.NoTimestamp})...))
	for name, c := range map[string]struct {
		rules    batch.Rules
		want     error
		culprits []int32
	}{
		"no rules":        {},
		"just fits":       {rules: batch.Rules{MaxSize: new(len(b)), Timestamps: &batch.Window{Earliest: 1000, Latest: 3000}}},
		"too large":       {batch.Rules{MaxSize: new(len(b) - 1)}, kerr.MessageTooLarge, nil},
		"keys":            {batch.Rules{RequireKeys: true}, kerr.InvalidRecord, []int32{2, 3}},
		"too early":       {batch.Rules{Timestamps: &batch.Window{Earliest: 1001, Latest: 3000}}, kerr.InvalidTimestamp, []int32{2}},
		"late, and keys":  {batch.Rules{RequireKeys: true, Timestamps: &batch.Window{Latest: 2999}}, kerr.InvalidTimestamp, []int32{1, 2, 3}},
		"broker's stamps": {rules: batch.Rules{LogAppendTime: true, Timestamps: &batch.Window{}}},
	} {
		err := c.rules.Check(b, summary)
		var culprits []int32
		if refusal, ok := errors.AsType[*batch.RecordsError](err); ok {
			for _, culprit := range refusal.Culprits {
				culprits = append(culprits, culprit.Index)
			}
		}
		if !errors.Is(err, c.want) || !slices.Equal(culprits, c.culprits) {
			t.Errorf("%s: got %v for records %v", name, err, culprits)
		}
	}

	b.SetLogAppendTime(5)
	if err := (batch.Rules{LogAppendTime: true}).Check(validate(t, b)); !errors.Is(err, kerr.InvalidTimestamp) {
		t.Errorf("a producer's claim to the broker's stamp gave %v", err)
	}
}

// FuzzValidate checks that whatever is accepted reads the same to a consumer.
func FuzzValidate(f *testing.F) {
	for _, framing := range framings {
		f.Add(encode(draft(framing, threeRecords())))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if data = slices.Clone(data); len(data) >= batch.HeaderSize {
			reseal(data)
		}
		b, _, err := batch.Validate(data)
		if err != nil {
			if _, coded := errors.AsType[*kerr.Error](err); !coded {
				t.Fatalf("no code in %v", err)
			}
			return
		}
		// franz-go's timestamps overflow after the year 2262.
		b.SetLogAppendTime(1)
		expectRecords(t, read(t, b), consume(t, b))
	})
}

func BenchmarkValidate(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{1, 100, 10_000} {
		records := make([]batch.Record, count)
		for i := range records {
			records[i] = batch.Record{Offset: int64(i), Timestamp: int64(i), Key: fmt.Appendf(nil, "user-%d", random.IntN(1e6)),
				Value: fmt.Appendf(nil, `{"order":%d,"status":"shipped","warehouse":"north-%d","total":%.2f}`, random.Int64(), random.IntN(9), random.Float64()*500)}
		}
		for _, f := range framings {
			b.Run(fmt.Sprintf("%s/%d", f.name, count), func(b *testing.B) {
				data := encode(draft(f, records))
				_, summary := validate(b, data)
				b.SetBytes(int64(summary.UncompressedSize))
				b.ReportAllocs()
				for b.Loop() {
					if _, _, err := batch.Validate(data); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
