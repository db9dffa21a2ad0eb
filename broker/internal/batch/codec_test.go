package batch

import (
	"errors"
	"testing"

	"github.com/klauspost/compress/snappy/xerial"
)

// The limit here is a small one, because filling the real one takes seconds.
func TestDecodersStopAtTheLimit(t *testing.T) {
	zeros := make([]byte, 200_000)
	for name, c := range map[string]struct {
		decode func(dst, src []byte, limit int) ([]byte, error)
		src    []byte
	}{
		"gzip":   {decodeGzip, Gzip.compress(nil, zeros)},
		"lz4":    {decodeLZ4, LZ4.compress(nil, zeros)},
		"zstd":   {decodeZstd, Zstd.compress(nil, zeros)},
		"snappy": {decodeSnappy, Snappy.compress(nil, zeros)},
		"xerial": {decodeSnappy, xerial.Encode(nil, zeros)},
	} {
		if out, err := c.decode(nil, c.src, len(zeros)); err != nil || len(out) != len(zeros) {
			t.Errorf("%s at the limit: got %d bytes and %v", name, len(out), err)
		}
		if _, err := c.decode(nil, c.src, len(zeros)-1); !errors.Is(err, errExpandsTooFar) {
			t.Errorf("%s past the limit: got %v", name, err)
		}
	}
}
