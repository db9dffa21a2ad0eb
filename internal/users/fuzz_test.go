package users

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"github.com/rivulet-streams/rivulet/stream"
)

// FuzzParse checks that a file is refused clearly, or means the same once it is saved again.
func FuzzParse(f *testing.F) {
	var file File
	if err := file.Set(User{Identity: stream.Identity{User: "ana", Groups: []string{"ops", "dev"}, Roles: []string{"audit"}}}); err != nil {
		f.Fatal(err)
	}
	good := string(file.encode())
	for _, text := range []string{"", good, "\uFEFF# users\r\n\r\n" + good, good + good, "ana:::scram1$ # no hash\r", "\xff\xfea\x00"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		first, err := parse(bytes.NewReader(text), "users")
		if err != nil {
			if !errors.Is(err, stream.ErrInvalid) {
				t.Errorf("the refusal is of another kind: %v", err)
			}
			return
		}
		second, err := parse(bytes.NewReader(first.encode()), "users")
		if err != nil || !reflect.DeepEqual(first.Users(), second.Users()) {
			t.Errorf("saved as %q, the users %v changed: %v", first.encode(), first.Users(), err)
		}
	})
}

// FuzzCheckToken checks that only the token that was issued lets anyone in.
func FuzzCheckToken(f *testing.F) {
	logins := open(write(f, "alice:::HASH"))
	issued := must(logins.Token("alice", "secret"))
	f.Add(uint8(0), uint8(0), "")
	f.Add(uint8(0), uint8(7), "Ym9i")
	f.Add(uint8(8), uint8(0), "+")
	f.Fuzz(func(t *testing.T, at, length uint8, replacement string) {
		from := min(int(at), len(issued))
		token := issued[:from] + replacement + issued[min(from+int(length), len(issued)):]
		if _, err := logins.CheckToken(token); (err == nil) != (token == issued) {
			t.Errorf("%q, made from %q: %v", token, issued, err)
		}
	})
}
