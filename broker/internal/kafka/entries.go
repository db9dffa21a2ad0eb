package kafka

import (
	"reflect"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/stream"
)

// An entry in a request's list can be one byte on the wire, and hundreds while
// it is handled. So a request's entries are limited, and long requests take turns.
const (
	// maxEntries is the most that a request may list, and that all turns may hold together.
	maxEntries = 1 << 18
	// fewEntries is the most that need no turn.
	fewEntries = 8 << 10
	// decompressionTurn lets two calls at a time look inside stored batches.
	decompressionTurn = maxEntries / 2
)

// takeTurn waits for a share of maxEntries, which lasts until the call is
// answered or has to wait for something else.
func (c *conn) takeTurn(entries int) error {
	share := int64(min(entries, maxEntries))
	if share <= c.turn.Load() {
		return nil
	}
	c.endTurn()
	if err := c.server.turns.Acquire(c.life, share); err != nil {
		return err
	}
	c.turn.Store(share)
	return nil
}

func (c *conn) endTurn() {
	if share := c.turn.Swap(0); share > 0 {
		c.server.turns.Release(share)
	}
}

// readBody decodes a request, unless it lists too much.
func (c *call) readBody(body []byte) error {
	produce, isProduce := c.request.(*kmsg.ProduceRequest)
	// No entry takes less than a byte. Produce is too large to be decoded on trust.
	entries := len(body)
	if isProduce && entries > fewEntries {
		if entries = produceEntries(produce, body); entries > maxEntries {
			return c.listsTooMuch()
		}
	}
	if entries > fewEntries {
		if err := c.takeTurn(entries); err != nil {
			return err
		}
	}
	if c.request.ReadFrom(body) != nil {
		return c.malformed()
	}
	if entries > maxEntries && entriesIn(reflect.ValueOf(c.request)) > maxEntries {
		return c.listsTooMuch()
	}
	return nil
}

func (c *call) listsTooMuch() error {
	return stream.Errorf(stream.ErrTooLarge, "a %s request lists more than %d topics, partitions or other entries", c.api.key.Name(), maxEntries)
}

// entriesIn counts the items of all the lists in a decoded request.
func entriesIn(v reflect.Value) (count int) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return entriesIn(v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			count += entriesIn(v.Field(i))
		}
	case kind == reflect.Map:
		return v.Len()
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := 0; i < v.Len() && count <= maxEntries; i++ {
			count += 1 + entriesIn(v.Index(i))
		}
	}
	return count
}

// produceEntries counts the topics, partitions and tagged fields that a Produce
// request claims, as far as maxEntries, and allocates nothing.
func produceEntries(req *kmsg.ProduceRequest, body []byte) int {
	w := entryWalker{Reader: kbin.Reader{Src: body}, flexible: req.IsFlexible()}
	if req.Version >= 3 {
		w.skipString()
	}
	w.Int16() // acks
	w.Int32() // timeout
	w.list(func() {
		if req.Version >= 13 {
			w.Uuid()
		} else {
			w.skipString()
		}
		w.list(func() {
			w.Int32() // partition
			w.skip(w.length())
			w.tags()
		})
		w.tags()
	})
	w.tags()
	return w.entries
}

type entryWalker struct {
	kbin.Reader
	flexible bool
	entries  int
}

func (w *entryWalker) length() int {
	if w.flexible {
		return int(w.Uvarint()) - 1
	}
	return int(w.Int32())
}

func (w *entryWalker) skip(length int) { w.Span(max(length, 0)) }

func (w *entryWalker) skipString() {
	if w.flexible {
		w.skip(w.length())
	} else {
		w.skip(int(w.Int16()))
	}
}

func (w *entryWalker) list(entry func()) { w.repeat(w.length(), entry) }

func (w *entryWalker) tags() {
	if w.flexible {
		w.repeat(int(w.Uvarint()), func() {
			w.Uvarint() // tag
			w.skip(int(w.Uvarint()))
		})
	}
}

func (w *entryWalker) repeat(count int, entry func()) {
	for w.entries += min(max(count, 0), maxEntries+1); count > 0 && w.entries <= maxEntries && w.Ok(); count-- {
		entry()
	}
}
