package store_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"sync"
	"testing"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
	"github.com/rivulet-streams/rivulet/broker/internal/store/storepb"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled returns a store whose one batch is made of the given byte. In memory its
// segment has the size that is reused.
func filled(t *testing.T, dir *store.Directory, fill byte) (*store.Store, batch.Batch) {
	s, err := dir.Create(nil, store.Options{Lock: new(sync.Mutex), SegmentSize: 8 << 20, Logger: slog.New(slog.DiscardHandler), Committed: func() {}})
	must(t, err)
	b := batch.Build(batch.None, batch.Record{Value: bytes.Repeat([]byte{fill}, 100_000)})
	s.Append(store.PartitionID{}, &storepb.Batch{LeaderEpoch: b.LeaderEpoch()}, b)
	must(t, s.Ticket().Wait())
	return s, b
}

func TestALoanOutlastsItsSegment(t *testing.T) {
	for name, open := range map[string]func() (*store.Directory, error){
		"memory": store.OpenMemory,
		"disk":   func() (*store.Directory, error) { return store.OpenDisk(t.TempDir()) },
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := open()
			must(t, err)
			defer dir.Close()
			lender, want := filled(t, dir, 'a')
			var loan store.Loan
			defer loan.Return()
			var pieces []store.Piece
			must(t, lender.Read(func(v *store.View) error {
				var only store.Indexed
				missing := v.Batches(store.PartitionID{}, 0, func(b store.Indexed) bool { only = b; return false })
				pieces, _, err = v.Lend(&loan, nil, only)
				return errors.Join(missing, err)
			}))

			must(t, dir.Discard(lender))
			successor, _ := filled(t, dir, 'b')
			defer successor.Close()

			var source io.ReaderAt = bytes.NewReader(pieces[0].Bytes)
			if pieces[0].File != nil {
				source = pieces[0].File
			}
			if got, err := io.ReadAll(io.NewSectionReader(source, pieces[0].Offset, pieces[0].Size)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("the loan holds %d other bytes, %v", len(got), err)
			}
		})
	}
}
