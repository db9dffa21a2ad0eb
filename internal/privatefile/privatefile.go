// Package privatefile writes files that only their owner can read, and that a
// reader or a crash finds either whole or not at all.
package privatefile

import (
	"errors"
	"os"
	"path/filepath"
)

// Replace writes the file at path, whether or not there is one.
func Replace(path string, content []byte) error { return write(path, content, os.Rename) }

// Create writes the file at path, or fails with [os.ErrExist].
func Create(path string, content []byte) error { return write(path, content, os.Link) }

func write(path string, content []byte, publish func(draft, path string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return publish(draft.Name(), path)
}
