package kafka

import (
	"errors"
	"io"
	"net"
	"time"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
)

// errHungUp ends a connection on purpose, with nothing more to say.
var errHungUp = errors.New("hung up")

// answer finishes the pending calls and sends their responses.
func (c *conn) answer() (err error) {
	if len(c.pending) == 0 {
		c.endTurn()
		return nil
	}
	out := c.out[:0]
	// Only the last call can be a Fetch that is answered.
	last := c.pending[len(c.pending)-1]
	if last.release != nil {
		defer last.release()
	}
	var spliced []core.Piece
	for _, call := range c.pending {
		if call.finish != nil {
			call.finish()
		}
		switch {
		case err != nil || call.response == nil:
		case call.runs != nil:
			spliced = call.splice()
		default:
			out, err = call.appendResponse(out)
		}
		if err == nil && call.last {
			err = errHungUp
		}
	}
	clear(c.pending)
	c.pending = c.pending[:0]
	c.endTurn()
	return errors.Join(err, c.send(out, spliced))
}

// tryReserve reports whether the calls being handled have that much of the budget, or can get it at once.
func (c *conn) tryReserve(size int) bool {
	if size <= smallBuffer {
		return true
	}
	// The call is no longer parked, and must not be dropped as one that sits on memory.
	c.ctx.disarm()
	if size > c.reserved && c.server.budget.tryTake(&c.in.account, size-c.reserved) {
		c.reserved = size
	}
	return size <= c.reserved
}

// reserve waits until the calls being handled have that much of the budget.
func (c *conn) reserve(size int) error {
	if c.tryReserve(size) {
		return nil
	}
	// Those who hold the budget may be waiting for a turn.
	if err := c.server.budget.take(c.life, &c.in.account, size-c.reserved, c.endTurn); err != nil {
		return err
	}
	c.reserved = size
	return nil
}

// hold sets what is reserved to what is in use already.
func (c *conn) hold(size int) {
	if size != c.reserved {
		c.server.budget.give(&c.in.account, c.reserved-size)
		c.reserved = size
	}
}

// send writes out and then spliced, whose memory is still reserved.
func (c *conn) send(out []byte, spliced []core.Piece) error {
	large := cap(out) > smallBuffer
	if large {
		defer recycle(out)
	} else {
		c.out = out
	}
	switch {
	case spliced != nil:
	case large:
		c.hold(cap(out))
	default:
		c.hold(0)
	}
	defer c.hold(0)
	// A call that was cut short has no true answer. Clients retry a dropped
	// connection, and might give up on an error.
	if err := c.life.Err(); err != nil || len(out) == 0 && spliced == nil {
		return err
	}
	if !large && spliced == nil {
		_, err := c.socket.Write(out)
		return err
	}
	if c.reserved > 0 {
		c.ctx.disarm()
	}
	defer func() { _ = c.socket.SetWriteDeadline(time.Time{}) }()
	for pieces := append([]core.Piece{inMemory(out)}, spliced...); len(pieces) > 0; {
		_ = c.socket.SetWriteDeadline(time.Now().Add(stallLimit))
		_, err := c.server.budget.awaitPeer(&c.in.account, func() (int, error) {
			n, err := sendFront(c.socket, &pieces)
			return int(n), err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func inMemory(bytes []byte) core.Piece { return core.Piece{Bytes: bytes, Size: int64(len(bytes))} }

// sendFront sends and removes up to a stride from the front of pieces: a part of
// one file, which the kernel sends without copying, or else bytes, in one call.
func sendFront(socket net.Conn, pieces *[]core.Piece) (int64, error) {
	cut := func(limit int64) core.Piece {
		first := &(*pieces)[0]
		front := *first
		front.Size = min(first.Size, limit)
		if first.Offset, first.Size = first.Offset+front.Size, first.Size-front.Size; first.Size == 0 {
			*pieces = (*pieces)[1:]
		}
		return front
	}
	if (*pieces)[0].File != nil {
		part := cut(stride)
		if _, err := part.File.Seek(part.Offset, io.SeekStart); err != nil {
			return 0, err
		}
		return io.CopyN(socket, part.File, part.Size)
	}
	var front net.Buffers
	for room := int64(stride); room > 0 && len(*pieces) > 0 && (*pieces)[0].File == nil; {
		part := cut(room)
		front, room = append(front, part.Bytes[part.Offset:][:part.Size]), room-part.Size
	}
	return front.WriteTo(socket)
}
