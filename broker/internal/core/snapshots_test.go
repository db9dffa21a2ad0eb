package core_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rivulet-streams/rivulet/stream"
)

// savedThenChanged leaves a stopped broker whose snapshot "saved" differs from its state.
func savedThenChanged(seed uint64, disk vfs.FS) (w *workload, saved model, err error) {
	if w, err = newWorkload(seed, disk); err != nil {
		return nil, saved, err
	}
	if err = w.open(disk, false); err != nil {
		return nil, saved, err
	}
	for i := 0; i < 40 && err == nil; i++ {
		if err = w.step(); i == 20 && err == nil {
			err = w.initProducer()
			_, saveErr := w.session.SaveSnapshot("saved")
			saved, err = w.model.clone(), errors.Join(err, saveErr)
		}
	}
	return w, saved, errors.Join(err, w.initProducer(), w.core.Close())
}

// During each restore, a client keeps taking producer ids.
func TestAPowerCutDuringARestoreLeavesOneStateAndReusesNoID(t *testing.T) {
	eachSeed(t, func(seed uint64) error {
		disk := vfs.NewCrashableMem()
		w, saved, err := savedThenChanged(seed, disk)
		if err != nil {
			return err
		}
		var mu sync.Mutex
		var lastID, lastIDBeforeCut int64
		var restored, restoredBeforeCut bool
		var afterCut *vfs.MemFS
		powerCut := func() {
			mu.Lock()
			defer mu.Unlock()
			lastIDBeforeCut, restoredBeforeCut = lastID, restored
			afterCut = disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: int(seed%3) * 40, RNG: rand.New(rand.NewPCG(seed, 2))})
		}
		cut := &trap{remaining: 1 << 30, spring: func(first bool) error {
			if first {
				powerCut()
			}
			return nil
		}}
		if err := w.open(cut.around(disk), false); err != nil {
			return err
		}
		cut.arm(1 + w.random.IntN(120))
		var racer sync.WaitGroup
		racer.Go(func() {
			for range 10 {
				producer, _ := w.session.NewProducer()
				mu.Lock()
				lastID = max(lastID, producer.ID)
				mu.Unlock()
			}
		})
		err = w.session.RestoreSnapshot("saved", true)
		mu.Lock()
		restored = true
		mu.Unlock()
		if racer.Wait(); !cut.sprung() {
			powerCut()
		}
		if err := errors.Join(err, w.core.Close(), w.open(afterCut, false)); err != nil {
			return err
		}
		defer w.core.Close()

		possible := []model{saved, w.model}
		if restoredBeforeCut {
			possible = possible[:1]
		}
		if producer, err := w.session.NewProducer(); err != nil || producer.ID <= lastIDBeforeCut {
			return fmt.Errorf("got producer id %d after %d: %w", producer.ID, lastIDBeforeCut, err)
		}
		return errors.Join(w.settle(possible), w.session.RestoreSnapshot("saved", true), saved.differs(w.session))
	})
}

func (p *trap) arm(remaining int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remaining = remaining
}

func TestARestoreOnAFullDiskLosesNeitherState(t *testing.T) {
	eachSeed(t, func(seed uint64) error {
		disk := vfs.NewMem()
		w, saved, err := savedThenChanged(seed, disk)
		if err != nil {
			return err
		}
		full := &trap{remaining: 1 << 30, spring: func(bool) error { return syscall.ENOSPC }}
		if err := w.open(full.around(disk), false); err != nil {
			return err
		}
		full.arm(1 + w.random.IntN(100))
		possible := []model{saved, w.model}
		if w.session.RestoreSnapshot("saved", true) == nil {
			possible = possible[:1]
		}
		full.arm(1 << 30)
		if err := w.session.Restart(); err != nil {
			return err
		}
		return errors.Join(w.settle(possible), w.session.RestoreSnapshot("saved", true), saved.differs(w.session), w.core.Close())
	})
}

func TestOnlyASnapshotThatHasOutlivedItsTTLTurnsTheClockBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := vfs.NewMem()
		w, saved, err := savedThenChanged(1, disk)
		if err != nil {
			t.Fatal(err)
		}
		ahead := stream.Millis(time.Until(*saved.now).Milliseconds())
		for _, step := range []struct{ later, behind time.Duration }{{time.Hour, 0}, {999 * time.Hour, 1000 * time.Hour}} {
			<-time.After(step.later)
			if err := w.open(disk, false); err != nil {
				t.Fatal(err)
			}
			err := w.session.RestoreSnapshot("saved", true)
			clock, clockErr := w.session.Clock()
			if err := errors.Join(err, clockErr, saved.differs(w.session), w.core.Close()); err != nil || clock.AheadMillis != ahead-stream.Millis(step.behind.Milliseconds()) {
				t.Fatalf("the clock is %d ms ahead, want %v behind: %v", clock.AheadMillis, step.behind, err)
			}
		}
	})
}
