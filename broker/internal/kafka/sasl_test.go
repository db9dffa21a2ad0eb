package kafka_test

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/internal/users"
	"github.com/rivulet-streams/rivulet/stream"
)

// usersFile gives each user the one password.
func usersFile(t testing.TB, password string, names ...string) (path string) {
	path = filepath.Join(t.TempDir(), "users")
	hash, err := users.HashPassword(password)
	for _, name := range names {
		if err == nil {
			err = users.Edit(t.Context(), path, func(f *users.File) error {
				return f.Set(users.User{Identity: stream.Identity{User: name}, Hash: hash})
			})
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARemovedUserIsDisconnected(t *testing.T) {
	t.Parallel()
	path, log := usersFile(t, "secret", "alice", "bob"), make(logLines, 10)
	r := newRig(t, log.option, func(config *broker.Config) { config.Users = path })
	logIn := func(name string) socket {
		s := r.dial()
		s.ask(1, &kmsg.SASLHandshakeRequest{Mechanism: "PLAIN"})
		answer := s.ask(2, &kmsg.SASLAuthenticateRequest{SASLAuthBytes: []byte("\x00" + name + "\x00secret")})
		r.hasCode("logging in", answer.(*kmsg.SASLAuthenticateResponse).ErrorCode, nil)
		return s
	}
	alice, bob := logIn("alice"), logIn("bob")
	waiting := fetchRequest("orders", 0, 100)
	waiting.MinBytes, waiting.MaxWaitMillis = 1, 600_000
	alice.write(frameOf(12, waiting))

	r.must(users.Edit(r.ctx, path, func(f *users.File) error { f.Remove("alice"); return nil }))
	alice.expectHangUp()
	log.expect(r, "user=alice")
	r.hasCode("another user's publish", bob.produce("orders", 0, batchOf("a")).ErrorCode, nil)
}

// FuzzLoginTokens sends two tokens, as requests or bare, from a client that lacks the password.
// In the second, "NONCE" stands for the one that the broker has sent.
func FuzzLoginTokens(f *testing.F) {
	mechanisms := []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}
	for _, bare := range []bool{false, true} {
		f.Add(uint8(0), bare, "\x00alice\x00guess", "")
		f.Add(uint8(1), bare, "n,,n=alice,r=abc", "c=biws,NONCE,p="+strings.Repeat("A", 43)+"=")
		f.Add(uint8(2), bare, "n,a=alice,n=alice,r=abc,x=y", "c=bixhPWFsaWNlLA==,NONCE,p="+strings.Repeat("A", 86)+"==")
	}
	path, bugs := usersFile(f, "not in any corpus: 4f1c9a7e", "alice"), make(logLines, 10)
	b := brokertest.New(f, func(config *broker.Config) {
		config.Users, config.Logger = path, slog.New(slog.NewTextHandler(bugs, &slog.HandlerOptions{Level: slog.LevelError}))
	})
	f.Fuzz(func(t *testing.T, mechanism uint8, bare bool, first, second string) {
		s := socket{Conn: connectInMemory(t, b), rig: &rig{T: t}}
		s.must(s.SetDeadline(time.Now().Add(time.Minute)))
		version := int16(1)
		if bare {
			version = 0
		}
		s.ask(version, &kmsg.SASLHandshakeRequest{Mechanism: mechanisms[int(mechanism)%len(mechanisms)]})
		if challenge, accepted := s.offerToken(first, bare); accepted {
			nonce, _, _ := bytes.Cut(challenge, []byte(","))
			if !bytes.HasPrefix(nonce, []byte("r=")) {
				t.Fatalf("the first token was answered with %q, which is no challenge", challenge)
			}
			if reply, accepted := s.offerToken(strings.Replace(second, "NONCE", string(nonce), 1), bare); accepted {
				t.Fatalf("the second token was accepted with %q", reply)
			}
		}
		s.expectHangUp()
		if len(bugs) > 0 {
			t.Fatalf("the broker logged: %s", <-bugs)
		}
	})
}

func (s socket) offerToken(token string, bare bool) (reply []byte, accepted bool) {
	frame := frameOf(0, &kmsg.SASLAuthenticateRequest{SASLAuthBytes: []byte(token)})
	if bare {
		frame = append(binary.BigEndian.AppendUint32(nil, uint32(len(token))), token...)
	}
	_, _ = s.Write(frame) // A failure shows as no answer.
	reply, err := readFrame(s)
	if bare || err != nil {
		return reply, err == nil
	}
	var answer kmsg.SASLAuthenticateResponse
	s.must(answer.ReadFrom(reply[4:]))
	return answer.SASLAuthBytes, answer.ErrorCode == 0
}
