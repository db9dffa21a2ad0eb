// Package ticket keeps the identity that maprlogin establishes for the
// commands that follow it.
package ticket

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rivulet-streams/rivulet/internal/privatefile"
	"github.com/rivulet-streams/rivulet/internal/textfile"
)

// LocationVariable names the environment variable that moves the ticket, as on MapR.
const LocationVariable = "MAPR_TICKETFILE_LOCATION"

// ErrForeign means that a file, such as a real cluster's ticket, is where
// Rivulet's would be. It is never used, replaced or removed.
var ErrForeign = errors.New("is not a Rivulet ticket")

// Ticket is a login.
type Ticket struct {
	// Broker is the URL or data directory that the login was for. The password
	// is offered to no other.
	Broker  string `json:"rivulet"`
	Cluster string `json:"cluster"`
	User    string `json:"user"`
	// Password is empty if the broker asks for none.
	Password string    `json:"password,omitempty"`
	Created  time.Time `json:"created"`
}

// File is the place of one broker's ticket.
type File struct{ Path, Broker string }

// Locate returns the place of the ticket for the broker that the environment
// points at, given the data directory.
func Locate(dataDir string) File {
	return File{
		Path:   cmp.Or(os.Getenv(LocationVariable), filepath.Join(dataDir, "ticket")),
		Broker: cmp.Or(os.Getenv("RIVULET_URL"), dataDir),
	}
}

// Load returns the login, or [fs.ErrNotExist] if there is none for f's broker.
func (f File) Load() (Ticket, error) {
	t, err := f.read()
	if err == nil && t.Broker != f.Broker {
		return Ticket{}, fmt.Errorf("%s is for the broker at %s: %w", f.Path, t.Broker, fs.ErrNotExist)
	}
	return t, err
}

func (f File) read() (t Ticket, _ error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return t, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		switch text, err := textfile.Read(file, f.Path); {
		case err != nil:
		// An empty file is one that a script made with mktemp, for us to fill.
		case len(bytes.TrimSpace(text)) == 0:
			return t, fmt.Errorf("%s is empty: %w", f.Path, fs.ErrNotExist)
		case json.Unmarshal(text, &t) == nil && t.Broker != "" && t.User != "":
			return t, nil
		}
	}
	return Ticket{}, fmt.Errorf("%s %w", f.Path, ErrForeign)
}

// Save replaces the login, in a file that only its owner can read.
func (f File) Save(t Ticket) error {
	if _, err := f.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o700); err != nil {
		return err
	}
	t.Broker = f.Broker
	content, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return privatefile.Replace(f.Path, append(content, '\n'))
}

// Remove ends the login, if there is one.
func (f File) Remove() error {
	switch _, err := f.read(); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	}
	return os.Remove(f.Path)
}
