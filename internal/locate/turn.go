package locate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/client"
)

const (
	// holderFile says who has the directory open, for a waiter's message only.
	// The broker's own lock is what keeps others out.
	holderFile = "holder.json"
	patience   = 30 * time.Second
)

type holder struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
	// NoHTTP marks a server that commands cannot reach.
	NoHTTP bool `json:"no_http,omitempty"`
}

// Server is a broker in this process.
type Server struct {
	*broker.Broker
	// Findable reports whether commands will find it through the data directory.
	Findable bool

	dir    string
	locked bool
}

// Serve starts a broker, once any command that has its directory has finished.
// Commands find it after [Server.Announce].
func Serve(ctx context.Context, config broker.Config) (*Server, error) {
	if config.Dir == "" {
		started, err := broker.Start(config)
		if err != nil {
			return nil, err
		}
		return &Server{Broker: started}, nil
	}
	server, running, err := takeTurn(ctx, config)
	if err == nil && server == nil {
		err = fmt.Errorf("a broker for %s is already running at %s; stop it, or choose another directory with --data", config.Dir, running.HTTP)
	}
	return server, err
}

// Announce leaves the broker's address in its directory. One that keeps no data
// leaves it in [DataDir] if it can, unless another broker has.
func (s *Server) Announce(ctx context.Context) (err error) {
	if s.Status().HTTP == "" {
		return nil
	}
	if s.locked {
		err = s.writeAddress()
		s.Findable = err == nil
		return err
	}
	if s.dir, err = DataDir(); err == nil {
		_, taken := announced(ctx, s.dir)
		s.Findable = !taken && os.MkdirAll(s.dir, 0o700) == nil && s.writeAddress() == nil
	}
	return nil
}

func (s *Server) writeAddress() error {
	return writeJSON(filepath.Join(s.dir, addressFile), s.Status())
}

// Close withdraws the address and stops the broker.
func (s *Server) Close() error {
	// Files that stay behind do no harm, so a failure to remove them is no error.
	address := filepath.Join(s.dir, addressFile)
	if left, _ := readJSON[client.Status](address); s.Findable && left.Instance == s.Status().Instance {
		_ = os.Remove(address)
	}
	if s.locked {
		_ = os.Remove(filepath.Join(s.dir, holderFile))
	}
	return s.Broker.Close()
}

// takeTurn waits until it can open the directory, or until a broker turns out
// to be serving it. In that case it returns the broker's status and no Server.
func takeTurn(ctx context.Context, config broker.Config) (*Server, client.Status, error) {
	began := time.Now()
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if status, confirmed := announced(ctx, config.Dir); confirmed {
			return nil, status, nil
		}
		started, err := broker.Start(config)
		if err == nil {
			// A full disk must not stop a command that only reads.
			_ = writeJSON(filepath.Join(config.Dir, holderFile), thisProcess(config))
			return &Server{Broker: started, dir: config.Dir, locked: true}, client.Status{}, nil
		}
		if !errors.Is(err, broker.ErrLocked) {
			return nil, client.Status{}, err
		}
		if err := giveUp(config.Dir, time.Since(began)); err != nil {
			return nil, client.Status{}, err
		}
		select {
		case <-ctx.Done():
			return nil, client.Status{}, ctx.Err()
		case <-time.After(pause/2 + rand.N(pause)):
		}
	}
}

// giveUp returns the reason to stop waiting, if there is one.
func giveUp(dir string, waited time.Duration) error {
	// Before this, the file may still be that of an earlier holder who was killed.
	if waited < time.Second {
		return nil
	}
	h, known := readJSON[holder](filepath.Join(dir, holderFile))
	who := "another process"
	if known {
		who = fmt.Sprintf("process %d (%s)", h.PID, h.Command)
	}
	switch {
	case h.NoHTTP:
		return fmt.Errorf("%s is served by %s with --http off, and commands need that listener", dir, who)
	case waited >= patience:
		return fmt.Errorf("gave up after %v: %s is held by %s; to use it from several programs at once, run: rivulet serve", patience, dir, who)
	}
	return nil
}

// thisProcess names the command by its leading words, since a flag's value may
// be a password.
func thisProcess(config broker.Config) holder {
	words := []string{filepath.Base(os.Args[0])}
	for _, word := range os.Args[1:] {
		if strings.HasPrefix(word, "-") {
			break
		}
		words = append(words, word)
	}
	return holder{os.Getpid(), strings.Join(words, " "), config.HTTP == "" && len(config.Kafka) > 0}
}
