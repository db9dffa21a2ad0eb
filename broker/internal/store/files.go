package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rivulet-streams/rivulet/broker/internal/journal"
)

const (
	privateDir  = 0o700
	privateFile = 0o600

	diskSegmentSize = 64 << 20
)

// diskFS keeps what it creates private to the user.
type diskFS struct{ vfs.FS }

func (fs diskFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(name, privateFile); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &growingFile{File: file}, nil
}

func (fs diskFS) MkdirAll(dir string, _ os.FileMode) error { return fs.FS.MkdirAll(dir, privateDir) }

// Lock does nothing, because the directory's own lock covers Pebble.
func (diskFS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

// growingFile reserves space only once it is large, so a small broker takes little
// of the disk. Reserving in steps spares the file system its work for each block.
type growingFile struct {
	vfs.File
	limit, reserved int64
}

const reserveStep = 4 << 20

func (f *growingFile) Preallocate(offset, size int64) error {
	f.limit = offset + size
	return nil
}

func (f *growingFile) WriteAt(p []byte, offset int64) (int, error) {
	if end := offset + int64(len(p)); end > max(f.reserved, reserveStep) && end < f.limit {
		f.reserved = min(end+reserveStep, f.limit)
		// If there is no room, the write says so.
		_ = f.File.Preallocate(offset, f.reserved-offset)
	}
	return f.File.WriteAt(p, offset)
}

func readFile(fs vfs.FS, name string) (string, error) {
	file, err := fs.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return string(content), err
}

// replaceFile sets a file's content so that a crash leaves the old or the new.
func replaceFile(fs vfs.FS, name, content string) error {
	draft := name + ".new"
	file, err := fs.Create(draft, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := fs.Rename(draft, name); err != nil {
		return err
	}
	return journal.SyncDir(fs, fs.PathDir(name))
}

// makeDir creates a directory and any missing parents, durably.
func makeDir(fs vfs.FS, dir string) error {
	if _, err := fs.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	parent := fs.PathDir(dir)
	if parent != dir {
		if err := makeDir(fs, parent); err != nil {
			return err
		}
	}
	if err := fs.MkdirAll(dir, privateDir); err != nil {
		return err
	}
	return journal.SyncDir(fs, parent)
}

// cloneDir fills the directory to with the files of from, linking those whose
// names end in one of the immutable suffixes and copying the rest.
func cloneDir(fs vfs.FS, from, to string, immutable ...string) error {
	names, err := fs.List(from)
	if err != nil {
		return err
	}
	if err := makeDir(fs, to); err != nil {
		return err
	}
	for _, name := range names {
		clone := vfs.Copy
		if slices.Contains(immutable, filepath.Ext(name)) {
			clone = vfs.LinkOrCopy
		}
		if err := clone(fs, fs.PathJoin(from, name), fs.PathJoin(to, name)); err != nil {
			return err
		}
	}
	return journal.SyncDir(fs, to)
}
