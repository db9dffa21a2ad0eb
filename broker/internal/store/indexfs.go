package store

import (
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rivulet-streams/rivulet/broker/internal/journal"
)

// indexFS is the file system as Pebble sees it. It keeps Pebble's files from
// getting ahead of the journal, and freezes them once storage has failed.
type indexFS struct {
	vfs.FS
	store *Store
}

func (fs indexFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	s := fs.store
	if s.Failed() {
		// Pebble retries a failed flush at once and for ever; hold it until Close.
		if filepath.Ext(name) == ".sst" && fs.PathDir(name) == s.dir.path(s.name, indexDir) {
			<-s.closing
		}
		return nil, s.Err()
	}
	// A flush freezes its memtable before it creates a file, so a sync now covers
	// every entry that the file will reflect.
	if err := s.journal.Sync(); err != nil {
		return nil, err
	}
	// Pebble points a marker at a new manifest before it syncs the directory, and a
	// power cut could keep the marker's name and lose the manifest's.
	if strings.HasPrefix(fs.PathBase(name), "marker.manifest.") {
		if err := journal.SyncDir(fs.FS, fs.PathDir(name)); err != nil {
			return nil, err
		}
	}
	file, err := fs.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	return indexFile{file, s}, nil
}

func (fs indexFS) Remove(name string) error {
	if fs.store.Failed() {
		return fs.store.Err()
	}
	return fs.FS.Remove(name)
}

func (fs indexFS) OpenDir(name string) (vfs.File, error) {
	dir, err := fs.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return indexDirectory{dir, fs.store}, nil
}

type indexFile struct {
	vfs.File
	store *Store
}

func (f indexFile) Write(p []byte) (int, error) {
	if f.store.Failed() {
		return 0, f.store.Err()
	}
	return f.File.Write(p)
}

type indexDirectory struct {
	vfs.File
	store *Store
}

// Sync fails the store and tells Pebble nothing, because Pebble would panic.
// Nothing that it goes on to write or remove reaches the disk.
func (d indexDirectory) Sync() error {
	if err := d.File.Sync(); err != nil {
		_ = d.store.fail(err)
	}
	return nil
}
