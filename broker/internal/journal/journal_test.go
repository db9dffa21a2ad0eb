package journal_test

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rivulet-streams/rivulet/broker/internal/journal"
)

const segmentSize = 16 << 10

func payloadOf(header string) []byte {
	return bytes.Repeat([]byte(header), 1+int(header[len(header)-1])*37%900)
}

// open recovers a journal and returns its entries' headers, having checked their payloads.
func open(fs vfs.FS) (*journal.Journal, []string, error) {
	j, err := journal.Open(journal.Options{FS: fs, Dir: "/", MinSegmentSize: segmentSize, MaxSegmentSize: segmentSize})
	if err != nil {
		return nil, nil, err
	}
	var headers []string
	err = j.Recover(0, func(header []byte, at journal.Position) error {
		headers = append(headers, string(header))
		want := payloadOf(string(header))
		got := make([]byte, len(want))
		if err := j.ReadAt(got, at); err != nil || !bytes.Equal(got, want) {
			return fmt.Errorf("the payload of %s is wrong: %w", header, err)
		}
		return nil
	})
	return j, headers, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, j *journal.Journal, header string) journal.Position {
	t.Helper()
	payload := payloadOf(header)
	at, err := j.Append([]byte(header), []journal.Payload{{Data: payload[:3]}, {Data: payload[3:]}})
	must(t, err)
	return at
}

func TestPowerCutsLeaveAPrefixThatHoldsAllThatWasSynced(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		fs := vfs.NewCrashableMem()
		var written []string
		synced := 0
		for round := range 6 {
			j, found, err := open(fs)
			if err != nil || len(found) < synced || len(found) > len(written) || !slices.Equal(found, written[:len(found)]) {
				t.Fatalf("seed %d, round %d: found %v, %v; wrote %v and synced %d", seed, round, found, err, written, synced)
			}
			written, synced = found, len(found)
			for i := range random.IntN(20) {
				written = append(written, fmt.Sprintf("entry %d.%d", round, i))
				write(t, j, written[len(written)-1])
				if random.IntN(6) == 0 {
					must(t, j.Sync())
					synced = len(written)
				}
			}
			fs = fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: random.IntN(101), RNG: random})
		}
	}
}

func TestAKnownChecksumGivesTheSameFrame(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 100, 32 << 10, 1<<16 - 1, 1 << 16, 999_999} {
		data := make([]byte, 21+size)
		_, _ = random.Read(data)
		known := journal.Payload{Data: data, TailSize: size, TailCRC: crc32.Checksum(data[21:], crc32.MakeTable(crc32.Castagnoli))}
		var files [2][]byte
		for i, payload := range []journal.Payload{{Data: data}, known} {
			fs := vfs.NewMem()
			j, _, err := open(fs)
			must(t, err)
			_, err = j.Append([]byte("header"), []journal.Payload{payload, payload})
			must(t, err)
			files[i], err = fs.UnsafeGetFileDataBuffer(fileOf(0))
			must(t, err)
		}
		if !bytes.Equal(files[0], files[1]) {
			t.Errorf("the frames differ for a tail of %d bytes", size)
		}
	}
}

// syncedJournal holds 12 entries in several segments, each synced before the next.
func syncedJournal(t testing.TB) (*vfs.MemFS, []journal.Position) {
	fs := vfs.NewMem()
	j, _, err := open(fs)
	must(t, err)
	var positions []journal.Position
	for i := range 12 {
		positions = append(positions, write(t, j, fmt.Sprint("entry ", i)))
		must(t, j.Sync())
	}
	return fs, positions
}

func fileOf(at journal.Position) string { return fmt.Sprintf("/%010d.journal", at.Segment()) }

func TestDamageToSyncedEntriesIsReportedAndNotCutAway(t *testing.T) {
	for name, harm := range map[string]func(*vfs.MemFS, journal.Position) error{
		"payload": func(fs *vfs.MemFS, at journal.Position) error { return flip(fs, at) },
		"header":  func(fs *vfs.MemFS, at journal.Position) error { return flip(fs, at-1) },
		"size": func(fs *vfs.MemFS, at journal.Position) error {
			return flip(fs, at-journal.Position(len("entry 5"))-10)
		},
		"missing file": func(fs *vfs.MemFS, at journal.Position) error { return fs.Remove(fileOf(at)) },
	} {
		fs, positions := syncedJournal(t)
		must(t, harm(fs, positions[5]))
		before := fs.String()
		_, _, err := open(fs)
		if damage, ok := errors.AsType[*journal.Damage](err); !ok || damage.File != fileOf(positions[5]) || damage.Offset > int64(uint32(positions[5])) {
			t.Errorf("%s: got %v", name, err)
		}
		if after := fs.String(); after != before {
			t.Errorf("%s: the files changed from\n%sto\n%s", name, before, after)
		}
	}
}

func flip(fs *vfs.MemFS, at journal.Position) error {
	data, err := fs.UnsafeGetFileDataBuffer(fileOf(at))
	if err == nil {
		data[uint32(at)] ^= 0x40
	}
	return err
}

func FuzzRecover(f *testing.F) {
	fs, positions := syncedJournal(f)
	first, err := fs.UnsafeGetFileDataBuffer(fileOf(positions[0]))
	must(f, err)
	f.Add(first)
	f.Fuzz(func(t *testing.T, segment []byte) {
		fs := vfs.NewMem()
		file, err := fs.Create(fileOf(0), vfs.WriteCategoryUnspecified)
		must(t, err)
		_, err = file.Write(segment)
		must(t, err)
		j, found, err := open(fs)
		if err != nil {
			return
		}
		write(t, j, "afterwards")
		if _, again, err := open(fs); err != nil || !slices.Equal(again, append(found, "afterwards")) {
			t.Errorf("found %v, and after one more entry %v, %v", found, again, err)
		}
	})
}
