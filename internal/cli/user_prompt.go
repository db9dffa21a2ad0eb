package cli

import (
	"context"
	"errors"
)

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
