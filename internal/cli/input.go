package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxLine leaves room for the largest message in base64.
	maxLine = 48 << 20
	// readSize is large because each read passes between two goroutines.
	readSize = 512 << 10
)

// lines yields each line of a text, without its LF or CRLF or a byte order
// mark. A line is valid until the next.
func lines(input io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		buffered := bufio.NewReader(input)
		input = buffered
		// The decoder waits for three bytes, which a short first line may not have.
		if first, _ := buffered.Peek(1); len(first) == 1 && first[0] >= 0xEF {
			input = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
		}
		scanner := bufio.NewScanner(input)
		scanner.Buffer(make([]byte, 2*readSize), maxLine)
		// After a failed read, the scanner would yield the half line that it holds.
		scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			return bufio.ScanLines(data, atEOF && scanner.Err() == nil)
		})
		for scanner.Scan() {
			if !yield(scanner.Bytes(), nil) {
				return
			}
		}
		switch err := scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(nil, fmt.Errorf("it is longer than %d MiB", maxLine>>20))
		case err != nil && !errors.Is(err, context.Canceled):
			yield(nil, err)
		}
	}
}

// untilDone returns a reader that fails once ctx ends, even in mid-wait. A read
// of standard input cannot be interrupted, so one may be left to the process's end.
func untilDone(ctx context.Context, input io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(context.Canceled) })
	go func() {
		// A file would otherwise copy itself, in small steps.
		_, err := io.CopyBuffer(writer, struct{ io.Reader }{input}, make([]byte, readSize))
		writer.CloseWithError(err)
	}()
	return reader
}

// timedReader notes when input last arrived, which is cheaper than asking the clock for each line.
type timedReader struct {
	io.Reader
	arrived time.Time
}

func (r *timedReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	r.arrived = time.Now()
	return n, err
}

// spool saves input in a temporary file, and returns a reader of it that ends
// as input did. A command that held the data directory while it waited for
// input would block the very command that feeds it.
func spool(input io.Reader, notes io.Writer) (io.ReadCloser, error) {
	file, err := os.CreateTemp("", "rivulet-input-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	_ = os.Remove(file.Name())
	note := time.AfterFunc(2*time.Second, func() {
		fmt.Fprintln(notes, "No broker is running, so these will be published when the input ends. To publish as they come, run: rivulet serve")
	})
	defer note.Stop()
	size, end := io.Copy(file, input)
	saved := &spooled{io.NewSectionReader(file, 0, size), file, end}
	if end != nil && !errors.Is(end, context.Canceled) {
		return nil, errors.Join(end, saved.Close())
	}
	return saved, nil
}

type spooled struct {
	content io.Reader
	file    *os.File
	end     error
}

func (s *spooled) Read(into []byte) (int, error) {
	n, err := s.content.Read(into)
	if errors.Is(err, io.EOF) && s.end != nil {
		err = s.end
	}
	return n, err
}

func (s *spooled) Close() error {
	defer os.Remove(s.file.Name())
	return s.file.Close()
}
