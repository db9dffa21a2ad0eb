// Package textfile reads the documents that people write by hand.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rivulet-streams/rivulet/stream"
)

// MaxSize is the size in bytes of the largest document.
const MaxSize = 16 << 20

// Read returns r's text as UTF-8 with no byte order mark. It refuses more than
// [MaxSize] bytes. The name is for errors.
func Read(r io.Reader, name string) ([]byte, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(text) > MaxSize {
		return nil, stream.Errorf(stream.ErrTooLarge, "%s is larger than the limit of %d MiB", name, MaxSize>>20)
	}
	return text, nil
}

// ReadFile is [Read] for the file at path.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, path)
}
