package store

import (
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rivulet-streams/rivulet/broker/internal/journal"
)

// indexFS is the file system as Pebble sees it. It keeps Pebble's files from
// getting ahead of the journal, and freezes them once storage has failed.
//
// Pebble expects to die if it cannot update its manifest, move a marker or sync
// its directory: it panics, at once or later. So such an error fails the store,
// and Pebble is told nothing. What it goes on to do never reaches the disk.
type indexFS struct {
	vfs.FS
	store *Store
}

func (fs indexFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.create(name, category)
	switch base := fs.PathBase(name); {
	case err != nil && strings.HasPrefix(base, "marker."):
		_ = fs.store.fail(err)
		return vfs.NewMem().Create(base, category)
	case err == nil && strings.HasPrefix(base, "MANIFEST-"):
		return vitalFile{file, fs.store}, nil
	}
	return file, err
}

func (fs indexFS) create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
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
	return fs.FS.Create(name, category)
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
	return vitalFile{dir, fs.store}, nil
}

// vitalFile is a manifest or a directory, whose errors Pebble must not see.
type vitalFile struct {
	vfs.File
	store *Store
}

func (f vitalFile) Write(p []byte) (int, error) {
	if !f.store.Failed() {
		_, err := f.File.Write(p)
		f.absorb(err)
	}
	return len(p), nil
}

func (f vitalFile) Sync() error {
	f.absorb(f.File.Sync())
	return nil
}

func (f vitalFile) absorb(err error) {
	if err != nil {
		_ = f.store.fail(err)
	}
}
