package ticket_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rivulet-streams/rivulet/internal/ticket"
)

func TestPasswordIsPrivateAndForOneBroker(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ticket")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	file := ticket.File{Path: path, Broker: "one"}
	if err := file.Save(ticket.Ticket{User: "ana", Password: "secret"}); err != nil {
		t.Fatal(err)
	}
	if login, err := file.Load(); err != nil || login.Password != "secret" {
		t.Errorf("its own broker got %+v, %v", login, err)
	}
	if login, err := (ticket.File{Path: path, Broker: "two"}).Load(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("another broker got %+v, %v", login, err)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v; want mode 0600", info, err)
	}
}
