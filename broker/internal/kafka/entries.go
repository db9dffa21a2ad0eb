package kafka

import (
	"bytes"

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
	// entryBytes is about what an entry takes once it is decoded.
	entryBytes = 256
	// A body of up to lightBody cannot decode to much more than a connection's own buffer.
	lightBody = 1 << 10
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
	isProduce := c.api.key == kmsg.Produce
	// No entry takes less than a byte.
	if len(body) > fewEntries || !isProduce && len(body) > lightBody {
		if err := c.makeRoomFor(body); err != nil {
			return err
		}
	}
	if !isProduce {
		// Handlers may keep the bytes that they decode, and the read buffer is reused.
		body = bytes.Clone(body)
		c.in.shrink()
	}
	if c.request.ReadFrom(body) != nil {
		return c.malformed()
	}
	return nil
}

// makeRoomFor waits until there is memory to decode and handle a body.
func (c *call) makeRoomFor(body []byte) error {
	entries := c.api.layout(c.request.GetVersion()).entries(body, c.request.IsFlexible())
	if entries > maxEntries {
		return stream.Errorf(stream.ErrTooLarge, "a %s request lists more than %d topics, partitions or other entries", c.api.key.Name(), maxEntries)
	}
	// A Produce stays in the read buffer, and never waits long.
	if c.api.key != kmsg.Produce {
		if err := c.reserve(len(body) + entries*entryBytes); err != nil {
			return err
		}
	}
	if entries > fewEntries {
		return c.takeTurn(entries)
	}
	return nil
}
