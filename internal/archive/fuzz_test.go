package archive_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/rivulet-streams/rivulet/internal/archive"
	"github.com/rivulet-streams/rivulet/stream"
)

// FuzzRead puts a frame with a good checksum, and then any bytes, at a place in a good archive.
func FuzzRead(f *testing.F) {
	for _, kind := range []byte("STBCEX") {
		f.Add(uint8(2), kind, []byte(`{"name":"u","partitions":1}`), []byte{})
	}
	f.Add(uint8(0), byte(0), []byte{}, []byte("\x01\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, place uint8, kind byte, body, junk []byte) {
		const endFrameSize = 9
		entries := sample()
		before := write(t, nil, entries[:int(place)%(len(entries)+1)]...)
		cut := len(before) - endFrameSize
		frame := append(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(body))), body...)
		frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))

		got, err := read(slices.Concat(before[:cut], frame, junk, before[cut:]))
		if _, typed := errors.AsType[*stream.Error](err); err != nil && !typed {
			t.Fatalf("the refusal has no kind: %v", err)
		}
		partitions := 0
		for _, e := range got {
			switch e := e.(type) {
			case archive.Topic:
				partitions = e.Partitions
			case archive.Batch:
				if e.Partition < 0 || int(e.Partition) >= partitions {
					t.Errorf("a batch for partition %d of %d was read", e.Partition, partitions)
				}
			}
		}
		if err == nil {
			if again, err := read(write(t, nil, got...)); err != nil || len(again) != len(got) {
				t.Errorf("%d entries were written, and %d read back: %v", len(got), len(again), err)
			}
		}
	})
}
