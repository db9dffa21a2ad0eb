package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rivulet-streams/rivulet/internal/users"
)

// newPassword asks twice on a terminal, and otherwise reads one line.
func newPassword(command *cobra.Command) (users.Hash, error) {
	read := func() (string, error) { return firstLine(command.InOrStdin()) }
	if in, ok := command.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		state, err := term.GetState(int(in.Fd()))
		if err != nil {
			return users.Hash{}, err
		}
		// Ctrl-C must not leave the terminal without echo.
		defer func() { _ = term.Restore(int(in.Fd()), state) }()
		read = func() (string, error) { return askTwice(in, command.ErrOrStderr()) }
	}
	password, err := unlessInterrupted(command.Context(), read)
	if err != nil {
		return users.Hash{}, err
	}
	return users.HashPassword(password)
}

// unlessInterrupted abandons a read, which cannot be cancelled, to the end of the process.
func unlessInterrupted(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", errors.New("interrupted")
	}
}

func firstLine(in io.Reader) (string, error) {
	decoded := transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	lines := bufio.NewScanner(io.LimitReader(decoded, 2*users.MaxPassword))
	if !lines.Scan() && lines.Err() == nil {
		return "", errors.New("standard input is empty; it should hold the password")
	}
	return lines.Text(), lines.Err()
}

func askTwice(terminal *os.File, prompts io.Writer) (string, error) {
	var answers []string
	for _, prompt := range []string{"New password: ", "Again: "} {
		fmt.Fprint(prompts, prompt)
		answer, err := term.ReadPassword(int(terminal.Fd()))
		if fmt.Fprintln(prompts); err != nil {
			return "", err
		}
		answers = append(answers, string(answer))
	}
	if answers[0] != answers[1] {
		return "", errors.New("the two passwords differ")
	}
	return answers[0], nil
}
