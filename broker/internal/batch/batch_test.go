package batch_test

import (
	"errors"
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

func TestReadsWhatProducersWrite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records, f := drawRecords(t), framings[rapid.IntRange(0, len(framings)-1).Draw(t, "framing")]
		sent := encode(draft(f, records))
		b, summary := validate(t, slices.Clone(sent))
		if !slices.Equal(b, sent) {
			t.Fatal("a correct batch was changed")
		}
		expectRecords(t, read(t, b), records)
		nullKey := slices.ContainsFunc(records, func(r batch.Record) bool { return r.Key == nil })
		if size := len(encode(draft(plain, records))); summary.UncompressedSize != size || summary.NullKey != nullKey {
			t.Fatalf("got %+v, want size %d and null key %v", summary, size, nullKey)
		}
		if size, err := b.UncompressedSize(); size != summary.UncompressedSize {
			t.Fatalf("got size %d and %v, want %d", size, err, summary.UncompressedSize)
		}
	})
}

func TestConsumersReadWhatIsBuilt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records := drawRecords(t)
		built := batch.Build(batch.Codec(rapid.IntRange(0, 4).Draw(t, "codec")), records...)
		expectRecords(t, consume(t, built), records)
		if b, _ := validate(t, slices.Clone(built)); !slices.Equal(b, built) {
			t.Fatal("the built batch needed correcting")
		}
	})
}

func TestHeader(t *testing.T) {
	b := batch.Build(batch.LZ4, threeRecords()...)
	if b.ProducerID() != batch.NoProducer || b.LastSequence() != batch.NoSequence || b.Transactional() {
		t.Errorf("a new batch has producer %d and sequence %d", b.ProducerID(), b.LastSequence())
	}
	b.SetProducer(batch.Producer{ID: 7, Epoch: 3, BaseSequence: math.MaxInt32 - 1, Transactional: true})
	b.SetLogAppendTime(9000)
	b.SetBaseOffset(40)
	b.SetLeaderEpoch(5)

	var decoded kmsg.RecordBatch
	if err := decoded.ReadFrom(b); err != nil {
		t.Fatal(err)
	}
	for name, values := range map[string][2]int64{
		"base offset":    {b.BaseOffset(), decoded.FirstOffset},
		"last offset":    {b.LastOffset(), 42},
		"leader epoch":   {int64(b.LeaderEpoch()), int64(decoded.PartitionLeaderEpoch)},
		"max timestamp":  {b.MaxTimestamp(), decoded.MaxTimestamp},
		"producer id":    {b.ProducerID(), decoded.ProducerID},
		"producer epoch": {int64(b.ProducerEpoch()), int64(decoded.ProducerEpoch)},
		"base sequence":  {int64(b.BaseSequence()), int64(decoded.FirstSequence)},
		"last sequence":  {int64(b.LastSequence()), 0},
		"attributes":     {int64(decoded.Attributes), 0x1b},
	} {
		if values[0] != values[1] || values[0] < 0 {
			t.Errorf("%s is %d, want %d", name, values[0], values[1])
		}
	}
	want := threeRecords()
	for i := range want {
		want[i].Offset, want[i].Timestamp = 40+int64(i), 9000
	}
	expectRecords(t, consume(t, b), want)
	expectRecords(t, read(t, b), want)
}

func TestMarker(t *testing.T) {
	for commit, kind := range map[bool]byte{false: 0, true: 1} {
		b := batch.Marker(7, 3, commit, 5000)
		if !b.Control() || !b.Transactional() || b.Commits() != commit || b.ProducerID() != 7 || b.ProducerEpoch() != 3 {
			t.Errorf("the marker for commit=%v is %x", commit, b)
		}
		expectRecords(t, consume(t, b), []batch.Record{{Timestamp: 5000, Key: []byte{0, 0, 0, kind}, Value: make([]byte, 6)}})
	}
	if batch.Build(batch.None, batch.Record{Key: []byte{0, 0, 0, 1}}).Commits() {
		t.Error("a message passed for a marker")
	}
}

func TestFilterKeepsOffsetsAndSequences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records := drawRecords(t)
		b := batch.Build(batch.Codec(rapid.IntRange(0, 4).Draw(t, "codec")), records...)
		b.SetProducer(batch.Producer{ID: 7, BaseSequence: 20})
		b.SetBaseOffset(100)
		keep := rapid.SliceOfN(rapid.Bool(), len(records), len(records)).Draw(t, "keep")
		var want []batch.Record
		latest := int64(batch.NoTimestamp)
		for i, r := range records {
			if r.Offset += 100; keep[i] {
				want, latest = append(want, r), max(latest, r.Timestamp)
			}
		}

		filtered, err := b.Filter(func(r batch.Record) bool { return keep[r.Offset-100] })
		if err != nil {
			t.Fatal(err)
		}
		expectRecords(t, consume(t, filtered), want)
		if filtered.BaseOffset() != 100 || filtered.LastOffset() != b.LastOffset() || filtered.LastSequence() != b.LastSequence() {
			t.Fatalf("the batch now spans offsets %d to %d", filtered.BaseOffset(), filtered.LastOffset())
		}
		if len(want) > 0 && filtered.MaxTimestamp() != latest {
			t.Fatalf("max timestamp is %d, want %d", filtered.MaxTimestamp(), latest)
		}
	})
}

func TestSplit(t *testing.T) {
	first, second := batch.Build(batch.Gzip, threeRecords()...), batch.Marker(1, 0, true, 0)
	data := slices.Concat(first, second)
	for size := range len(data) + 1 {
		var whole []byte
		var failure error
		for b, err := range batch.Split(data[:size]) {
			whole, failure = append(whole, b...), err
		}
		want := data[:0]
		if size == len(data) {
			want = data
		} else if size >= len(first) {
			want = first
		}
		if !slices.Equal(whole, want) || errors.Is(failure, kerr.CorruptMessage) != (size != len(want)) {
			t.Fatalf("of %d bytes, Split gave %d and %v; want %d", size, len(whole), failure, len(want))
		}
	}
}
