package shell_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/internal/shell"
)

func TestCommandLineSurvivesAShell(t *testing.T) {
	words := []string{"/plain:path", "", "two words", "it's", "$(id) `id` $HOME", "u:a | !g:b & *", "line\nbreak", "~"}
	out, err := exec.Command("sh", "-c", `printf '%s\0' `+shell.Join(words...)).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("the shell saw %q, %v", out, err)
	}
}
