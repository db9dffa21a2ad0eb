package store

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rivulet-streams/rivulet/broker/internal/journal"
)

func (s *Store) pebbleOptions() *pebble.Options {
	options := &pebble.Options{
		FS:                 indexFS{s.dir.fs, s},
		DisableWAL:         true,
		FormatMajorVersion: pebble.FormatColumnarBlocks,
		Logger:             pebbleLogger{s},
		DisableTableStats:  true,
		EventListener: &pebble.EventListener{
			BackgroundError: func(err error) { _ = s.fail(err) },
			// The read that met the corruption returns it.
			DataCorruption: func(pebble.DataCorruptionInfo) {},
		},
		// A stalled write cannot be cancelled, and would never end if the flush
		// that it waits for keeps failing.
		MemTableStopWritesThreshold: 256,
		L0StopWritesThreshold:       1000,
	}
	options.Experimental.FileCacheShards = 1
	return options
}

// indexFS keeps Pebble's files from getting ahead of the journal. A flush
// freezes its memtable before it creates a file, so a sync at that moment
// covers every entry that the file will reflect.
type indexFS struct {
	vfs.FS
	store *Store
}

func (fs indexFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	// Pebble retries a failed flush at once and for ever; hold it until Close.
	if fs.store.Failed() && filepath.Ext(name) == ".sst" && fs.PathDir(name) == fs.store.dir.path(fs.store.name, indexDir) {
		<-fs.store.closing
		return nil, fs.store.Err()
	}
	if err := fs.store.journal.Sync(); err != nil {
		return nil, err
	}
	// Pebble points a marker at a new manifest before it syncs the directory, and a
	// power cut could keep the marker's name and lose the manifest's.
	if strings.HasPrefix(fs.PathBase(name), "marker.manifest.") {
		if err := journal.SyncDir(fs.FS, fs.PathDir(name)); err != nil {
			return nil, err
		}
	}
	return fs.FS.Create(name, category)
}

// pebbleLogger replaces a default that prints, and that ends the process.
type pebbleLogger struct{ store *Store }

func (pebbleLogger) Infof(string, ...any) {}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.store.Logger.Warn("index: " + fmt.Sprintf(format, args...))
}

func (l pebbleLogger) Fatalf(format string, args ...any) {
	_ = l.store.fail(fmt.Errorf(format, args...))
}

// flush writes Pebble's memtable out, so that nothing so far needs replaying.
// The caller is the committer.
func (s *Store) flush() error {
	end := s.journal.End()
	if end == s.commits.flushedAt {
		return nil
	}
	flushed, err := s.startFlush()
	if err != nil {
		return err
	}
	select {
	case <-flushed:
		s.commits.flushedAt = end
		return nil
	case <-s.failed:
		return s.Err()
	}
}

func (s *Store) startFlush() (<-chan struct{}, error) {
	s.commits.unflushedBytes, s.commits.unflushedRanges = 0, 0
	flushed, err := s.db.AsyncFlush()
	if err != nil {
		return nil, s.fail(err)
	}
	return flushed, nil
}
