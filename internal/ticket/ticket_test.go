package ticket_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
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

// A ticket that passed for a foreign file would have commands run as someone else.
func TestATicketSurvivesAnEditor(t *testing.T) {
	const login = `{"rivulet":"one","user":"ana"}`
	file := ticket.File{Path: filepath.Join(t.TempDir(), "ticket"), Broker: "one"}
	for saved, want := range map[string]error{
		"\uFEFF" + login + "\r\n\r\n":                                        nil,
		"\xff\xfe" + strings.Join(strings.Split(login, ""), "\x00") + "\x00": nil,
		`{"rivulet":"one"}`:                                                  ticket.ErrForeign,
		"\r\n":                                                               fs.ErrNotExist,
		"prod.example.com AAAA\n":                                            ticket.ErrForeign,
		login + "\nprod.example.com AAAA\n":                                  ticket.ErrForeign,
	} {
		if err := os.WriteFile(file.Path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := file.Load(); !errors.Is(err, want) || err == nil && got.User != "ana" {
			t.Errorf("%q gave %+v, %v; want %v", saved, got, err, want)
		}
	}
}
