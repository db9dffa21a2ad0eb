package stream_test

import (
	"errors"
	"testing"

	"github.com/rivulet-streams/rivulet/stream"
)

func TestModeApply(t *testing.T) {
	for change, want := range map[string]string{
		"755":        "rwxr-xr-x",
		"0700":       "rwx------",
		"1777":       "rwxrwxrwt",
		"2775":       "rwxrwxr-x",
		"g+w":        "rwxrwx---",
		"+t":         "rwxr-x--T",
		"a-x":        "rw-r-----",
		"u=r,g=,o+X": "r-------x",
	} {
		if got, err := stream.Mode(0o750).Apply(change, true); err != nil || got.String() != want {
			t.Errorf("chmod %s gave %v, %v; want %s", change, got, err, want)
		}
	}
	for _, change := range []string{"", "7", "888", "77777", "u+q", "rwx", "u+r,"} {
		if got, err := stream.Mode(0o750).Apply(change, true); !errors.Is(err, stream.ErrInvalid) {
			t.Errorf("chmod %q gave %v, %v; want it refused", change, got, err)
		}
	}
}
