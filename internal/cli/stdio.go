package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
)

func printIndented(command *cobra.Command, value any) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// readInput parses the file at path, or standard input for "-".
func readInput[T any](command *cobra.Command, path string, parse func(io.Reader, string) (T, error)) (T, error) {
	return unlessInterrupted(command.Context(), func() (parsed T, _ error) {
		if path == "-" {
			return parse(command.InOrStdin(), "stdin")
		}
		file, err := os.Open(path)
		if err != nil {
			return parsed, err
		}
		defer file.Close()
		return parse(file, path)
	})
}

// unlessInterrupted abandons a read, which cannot be cancelled, to the end of the process.
func unlessInterrupted[T any](ctx context.Context, read func() (T, error)) (nothing T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nothing, errors.New("interrupted")
	}
}
