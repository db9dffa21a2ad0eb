// Package userstest writes users files for tests.
package userstest

import (
	"errors"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rivulet-streams/rivulet/internal/users"
	"github.com/rivulet-streams/rivulet/stream"
)

// Password is every user's. SASLprep would change its no-break space.
const Password = "pä ss:w=rd,\u00a0#1"

var hash = sync.OnceValues(func() (users.Hash, error) { return users.HashPassword(Password) })

// File returns the path of a new users file, which lasts until the test ends.
func File(t testing.TB, who ...stream.Identity) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "users")
	err := users.Edit(t.Context(), path, func(f *users.File) error {
		hashed, err := hash()
		for _, identity := range who {
			err = errors.Join(err, f.Set(users.User{Identity: identity, Hash: hashed}))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}
