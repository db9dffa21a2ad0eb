package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rivulet-streams/rivulet/stream"
)

// maxBody bounds every body but a publish's, and with that an instance's memory.
const maxBody = 256 << 10

// body returns the request's text, which is empty if it is only white space.
func (c *call) body(limit int64) ([]byte, error) {
	errTooLarge := tooLarge.because("the limit for this body is %d KiB", limit>>10)
	if c.ContentLength > limit {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(c.writer, c.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, errTooLarge
	} else if err != nil {
		return nil, malformed.because("cannot read the body: %v", err)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil || !utf8.Valid(data) {
		return nil, malformed.because("the body is not UTF-8")
	}
	return bytes.TrimSpace(data), nil
}

// decode reads the body into v, which no body leaves as it is.
func (c *call) decode(v any) error {
	data, err := c.body(maxBody)
	if len(data) == 0 {
		return err
	}
	return explainJSON(json.Unmarshal(data, v))
}

func explainJSON(err error) error {
	if own, ok := errors.AsType[*failure](err); ok {
		return own
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return invalid.because("%s cannot be this %.40s", wrong.Field, wrong.Value)
	} else if ok {
		return invalid.because("expected an object, and found this %.40s", wrong.Value)
	} else if err != nil {
		return malformed.because("the body is not JSON: %v", err)
	}
	return nil
}

// number returns a parameter of the query. As on MapR, a negative one is as good as none.
func (c *call) number(name string, otherwise int64) (int64, error) {
	text := c.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, invalid.because("%s is %.40q, which is not a whole number", name, text)
	} else if n < 0 {
		return otherwise, nil
	}
	return n, nil
}

// fullName resolves a topic's name as the caller wrote it.
func (c *call) fullName(written string) (string, error) {
	if path, _ := stream.Split(written); path == "" && c.proxy.DefaultStream != "" {
		written = c.proxy.DefaultStream + ":" + written
	}
	topic, err := c.session.Resolver().Topic(written)
	return topic.String(), err
}

func (c *call) partitionNumber() (int32, error) {
	n, err := strconv.ParseUint(c.PathValue("partition"), 10, 64)
	if err != nil || n > math.MaxInt32 {
		return 0, noPartition.because("%.40q is not a partition's number", c.PathValue("partition"))
	}
	return int32(n), nil
}
