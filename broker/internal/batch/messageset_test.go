package batch_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
)

var formats = []batch.Format{batch.FormatV0, batch.FormatV1}

func messageSet(format batch.Format, codec batch.Codec, records ...batch.Record) []byte {
	var set []byte
	for _, r := range records {
		m := (&kmsg.MessageV0{Offset: r.Offset, Attributes: int8(codec), Key: r.Key, Value: r.Value}).AppendTo(nil)
		if format == batch.FormatV1 {
			m = (&kmsg.MessageV1{Offset: r.Offset, Magic: 1, Attributes: int8(codec), Timestamp: r.Timestamp, Key: r.Key, Value: r.Value}).AppendTo(nil)
		}
		set = append(set, resealMessage(m)...)
	}
	return set
}

func resealMessage(m []byte) []byte {
	binary.BigEndian.PutUint32(m[8:], uint32(len(m)-12))
	binary.BigEndian.PutUint32(m[12:], crc32.ChecksumIEEE(m[16:]))
	return m
}

func wrap(format batch.Format, f framing, set []byte) []byte {
	if f.codec == batch.None {
		return set
	}
	value := f.compress(set)
	if f.codec == batch.LZ4 && format == batch.FormatV0 {
		value[6] ^= 0x5a // Clients of this format get the header's checksum wrong.
	}
	return messageSet(format, f.codec, batch.Record{Value: value})
}

// carriedBy returns what is left of records in a format.
func carriedBy(format batch.Format, records []batch.Record) []batch.Record {
	for i := range records {
		if records[i].Headers = nil; format == batch.FormatV0 {
			records[i].Timestamp = batch.NoTimestamp
		}
	}
	return records
}

func TestFromMessageSet(t *testing.T) {
	forEachFraming(t, func(t *testing.T, f framing) {
		for _, format := range formats {
			data, err := batch.FromMessageSet(wrap(format, f, messageSet(format, batch.None, threeRecords()...)))
			if f.codec == batch.Zstd {
				if !errors.Is(err, kerr.UnsupportedCompressionType) {
					t.Errorf("got %v", err)
				}
				continue
			}
			if err != nil {
				t.Fatal(err)
			}
			b, _ := validate(t, data)
			expectRecords(t, consume(t, b), carriedBy(format, threeRecords()))
			if b.Codec() != f.codec {
				t.Errorf("the batch uses %v", b.Codec())
			}
		}
	})
}

func TestFromMessageSetRefuses(t *testing.T) {
	const v0, v1 = batch.FormatV0, batch.FormatV1
	gzip, one := framings[1], messageSet(v1, batch.None, threeRecords()[0])
	flipped := slices.Clone(one)
	flipped[len(flipped)-1]++
	for name, c := range map[string]struct {
		data []byte
		want *kerr.Error
	}{
		"nothing":          {nil, kerr.InvalidRecord},
		"flipped bit":      {flipped, kerr.CorruptMessage},
		"flipped inside":   {wrap(v1, gzip, flipped), kerr.CorruptMessage},
		"value overruns":   {resealMessage(slices.Clone(one[:len(one)-1])), kerr.CorruptMessage},
		"cut short inside": {wrap(v1, gzip, slices.Concat(one, one[:20])), kerr.CorruptMessage},
		"nested wrappers":  {wrap(v1, gzip, wrap(v1, gzip, one)), kerr.InvalidRecord},
		"two wrappers":     {slices.Concat(wrap(v1, gzip, one), wrap(v1, gzip, one)), kerr.InvalidRecord},
		"mixed formats":    {wrap(v0, gzip, one), kerr.InvalidRecord},
		"batch in a set":   {slices.Concat(one, batch.Build(batch.None, threeRecords()...)), kerr.InvalidRecord},
	} {
		if _, err := batch.FromMessageSet(c.data); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want.Message)
		}
	}
}

func TestToMessageSet(t *testing.T) {
	marker, last := batch.Marker(1, 0, true, 0), batch.Record{Offset: 4, Timestamp: 7, Value: []byte("last")}
	marker.SetBaseOffset(3)
	tail := batch.Build(batch.None, last)
	tail.SetBaseOffset(4)
	log := slices.Concat(batch.Build(batch.Zstd, threeRecords()...), marker, tail)
	for _, format := range formats {
		all := carriedBy(format, append(threeRecords(), last))
		for _, c := range []struct {
			from  int64
			limit int
			want  []batch.Record
		}{
			{0, 1 << 20, all},
			{2, 1 << 20, all[2:]},
			{0, len(messageSet(format, batch.None, all[:2]...)), all[:2]},
			{1, 0, all[1:2]},
			{5, 1 << 20, nil},
		} {
			set, err := batch.ToMessageSet(log, format, c.from, c.limit)
			if want := messageSet(format, batch.None, c.want...); err != nil || set == nil || !slices.Equal(set, want) {
				t.Errorf("format %d from %d within %d: got %x and %v, want %x", format, c.from, c.limit, set, err, want)
			}
		}
	}
}

// FuzzFromMessageSet checks that whatever converts is a valid batch.
func FuzzFromMessageSet(f *testing.F) {
	for _, format := range formats {
		for _, framing := range framings {
			f.Add(wrap(format, framing, messageSet(format, batch.None, threeRecords()[0])))
		}
	}
	f.Fuzz(func(t *testing.T, set []byte) {
		if set = slices.Clone(set); len(set) > 16 {
			set[16] &= 1
			resealMessage(set)
		}
		if data, err := batch.FromMessageSet(set); err == nil {
			b, _ := validate(t, data)
			consume(t, b)
		}
	})
}
