// Package pipe connects clients to servers inside one process. Unlike net.Pipe
// it buffers, as a socket does, so a client can send requests before it reads replies.
package pipe

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// capacity is how much may be written before the writer waits for the reader.
const capacity = 1 << 20

// Listener is a [net.Listener] that is reached only through [Listener.Dial].
type Listener struct {
	address  address
	incoming chan net.Conn
	closed   chan struct{}
	close    func()
}

// Listen returns a listener that reports the given "host:port" as its address.
func Listen(hostPort string) *Listener {
	l := &Listener{address: address(hostPort), incoming: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

// Dial connects to the listener.
func (l *Listener) Dial(ctx context.Context) (net.Conn, error) {
	const caller = address("in-process:0")
	up, down := newChannel(), newChannel()
	select {
	case l.incoming <- &conn{in: up, out: down, local: l.address, remote: caller}:
		return &conn{in: down, out: up, local: caller, remote: l.address}, nil
	case <-l.closed:
		return nil, &net.OpError{Op: "dial", Net: l.address.Network(), Addr: l.address, Err: net.ErrClosed}
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Accept implements [net.Listener].
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.incoming:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close implements [net.Listener].
func (l *Listener) Close() error {
	l.close()
	return nil
}

// Addr implements [net.Listener].
func (l *Listener) Addr() net.Addr { return l.address }

type address string

func (address) Network() string  { return "pipe" }
func (a address) String() string { return string(a) }

// channel is one direction of a connection.
type channel struct {
	mu             sync.Mutex
	changed        sync.Cond
	buffer         bytes.Buffer
	reader, writer end
}

// end is the state of one side of a channel.
type end struct {
	closed   bool
	deadline time.Time
}

func newChannel() *channel {
	c := &channel{}
	c.changed.L = &c.mu
	return c
}

func (e *end) err() error {
	switch {
	case e.closed:
		return net.ErrClosed
	case !e.deadline.IsZero() && time.Until(e.deadline) <= 0:
		return os.ErrDeadlineExceeded
	}
	return nil
}

// wait sleeps until the channel changes or the end's deadline passes.
func (c *channel) wait(e *end) {
	if !e.deadline.IsZero() {
		defer time.AfterFunc(time.Until(e.deadline), func() { c.change(func() {}) }).Stop()
	}
	c.changed.Wait()
}

func (c *channel) change(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
	c.changed.Broadcast()
}

type conn struct {
	in, out       *channel
	local, remote address
}

func (c *conn) Read(p []byte) (int, error) {
	ch := c.in
	ch.mu.Lock()
	defer ch.mu.Unlock()
	for {
		switch err := ch.reader.err(); {
		case err != nil:
			return 0, err
		case ch.buffer.Len() > 0 || len(p) == 0:
			ch.changed.Broadcast()
			return ch.buffer.Read(p)
		case ch.writer.closed:
			return 0, io.EOF
		}
		ch.wait(&ch.reader)
	}
}

func (c *conn) Write(p []byte) (written int, err error) {
	ch := c.out
	ch.mu.Lock()
	defer ch.mu.Unlock()
	for written < len(p) {
		switch err := ch.writer.err(); {
		case err != nil:
			return written, err
		case ch.reader.closed:
			// Clients retry after a failed system call, and give up on unknown errors.
			return written, &net.OpError{Op: "write", Net: c.local.Network(), Addr: c.remote, Err: os.NewSyscallError("write", syscall.EPIPE)}
		case ch.buffer.Len() == capacity:
			ch.wait(&ch.writer)
		default:
			n, _ := ch.buffer.Write(p[written:min(len(p), written+capacity-ch.buffer.Len())])
			written += n
			ch.changed.Broadcast()
		}
	}
	return written, nil
}

func (c *conn) Close() error {
	c.in.change(func() { c.in.reader.closed = true })
	c.out.change(func() { c.out.writer.closed = true })
	return nil
}

func (c *conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.in.change(func() { c.in.reader.deadline = t })
	return nil
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.out.change(func() { c.out.writer.deadline = t })
	return nil
}

func (c *conn) LocalAddr() net.Addr  { return c.local }
func (c *conn) RemoteAddr() net.Addr { return c.remote }
