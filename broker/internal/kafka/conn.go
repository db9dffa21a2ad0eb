package kafka

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
	"github.com/rivulet-streams/rivulet/internal/users"
	"github.com/rivulet-streams/rivulet/stream"
)

const (
	// maxPipeline bounds how many Produce requests wait for one write.
	maxPipeline = 1024
	// stallLimit is how long a peer may take over a large frame, which holds shared memory.
	stallLimit = time.Minute
)

// conn is one client connection. Only its own goroutine uses it, apart from
// drop, hangUp, endTurn, describe and the server's patrol.
type conn struct {
	server     *Server
	socket     net.Conn
	advertised Endpoint
	in         frameReader
	out        []byte
	// pending holds the calls that have been handled and not yet answered.
	pending []*call
	// reserved is the share of the budget that they and their responses hold, and turn their share of maxEntries.
	reserved int
	turn     atomic.Int64

	// life ends when the connection is to be dropped. ctx is the same, but also
	// notices a client that leaves while its call is parked.
	life context.Context
	ctx  *parkedContext
	// drop ends life. The log gives its cause, if that is a refusal.
	drop context.CancelCauseFunc

	login     login
	allowed   connAllowances
	gaps      gaps
	connected time.Time
	requests  atomic.Int64
	lastKey   atomic.Int32
	// loggedIn and seen are for the patrol.
	loggedIn atomic.Pointer[users.Login]
	seen     activity

	// identity guards writes to session and software against describe.
	identity                  sync.Mutex
	session                   *core.Session
	software, softwareVersion string
}

func newConn(s *Server, socket net.Conn, advertised Endpoint) *conn {
	socket = tune(socket)
	c := &conn{server: s, socket: socket, advertised: advertised, connected: time.Now()}
	c.life, c.drop = context.WithCancelCause(s.ctx)
	c.in = frameReader{socket: socket, linger: newLingerer(socket, &s.lingering), budget: s.budget, account: account{drop: c.drop}}
	c.ctx = &parkedContext{Context: c.life, conn: c}
	c.become(core.Caller{Identity: stream.Identity{User: s.core.Owner()}, Host: hostOf(socket)})
	return c
}

func (c *conn) hangUp() { c.drop(nil) }

// become sets who the connection's calls come from.
func (c *conn) become(caller core.Caller) {
	c.identity.Lock()
	defer c.identity.Unlock()
	c.session = c.server.core.Session(caller)
}

func (c *conn) describe() Client {
	c.identity.Lock()
	defer c.identity.Unlock()
	client := Client{Caller: c.session.Caller, Address: c.socket.RemoteAddr().String(), Connected: c.connected, Requests: c.requests.Load()}
	if c.software != "" {
		// franz-go says "unknown" when the program has no build information.
		client.Software = strings.TrimSuffix(c.software+" "+c.softwareVersion, " unknown")
	}
	if client.Requests > 0 {
		client.LastRequest = kmsg.NameForKey(int16(c.lastKey.Load()))
	}
	return client
}

func (c *conn) serve() {
	closed := make(chan struct{})
	context.AfterFunc(c.life, func() {
		c.socket.Close()
		close(closed)
	})
	defer func() {
		// The broker may be inside somebody's test process, which a bug here must not end.
		if bug := recover(); bug != nil {
			c.server.logger.Error("internal error; dropping the connection", "cause", bug, "stack", string(debug.Stack()))
		}
		c.hangUp()
		<-closed
		c.ctx.disarm()
		c.endTurn()
		c.server.budget.give(&c.in.account, c.in.account.held)
	}()
	err := c.converse()
	// Staged batches still lie in the read buffer.
	_ = c.answer()
	c.ctx.disarm()
	c.in.release()
	if refusal, ok := errors.AsType[*stream.Error](errors.Join(err, context.Cause(c.life))); ok {
		c.session.Refused("Kafka connection", refusal)
	}
}

func (c *conn) converse() error {
	if err := c.greet(); err != nil {
		return err
	}
	for {
		frame, err := c.in.next()
		if err != nil {
			return err
		}
		pipelined := isProduce(frame)
		if !pipelined || len(c.pending) == maxPipeline {
			if err := c.answer(); err != nil {
				return err
			}
		}
		if frame == nil {
			c.ctx.disarm()
			if err := c.in.fill(c.life); err != nil {
				return err
			}
			continue
		}
		if err := c.handle(frame); err != nil {
			return err
		}
		if !pipelined || c.ctx.armed() || c.turn.Load() > 0 {
			// The reply does not wait for the watcher to be stopped.
			err = c.answer()
			if c.ctx.disarm(); err != nil {
				return err
			}
		}
	}
}

func isProduce(frame []byte) bool {
	return len(frame) >= 2 && kmsg.Key(binary.BigEndian.Uint16(frame)) == kmsg.Produce
}

func (c *conn) handle(frame []byte) error {
	if taken, err := c.takeToken(frame); taken || err != nil {
		return err
	}
	call, err := c.decode(frame)
	if err != nil {
		return err
	}
	if call.request != nil {
		if err := call.admit(); err != nil {
			return err
		}
		call.api.served.Add(1)
		c.requests.Add(1)
		c.lastKey.Store(int32(call.api.key))
		call.noteForAllowances()
		if err := call.dispatch(); err != nil {
			return err
		}
	}
	c.pending = append(c.pending, call)
	return nil
}
