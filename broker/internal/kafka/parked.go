package kafka

import (
	"context"
	"sync"
	"time"
)

// watchAfter spares the many fetches that are woken soon the cost of being watched.
const watchAfter = 50 * time.Millisecond

// parkedContext ends when the client leaves, which it can see only by reading
// the socket. It starts to once a call has waited on Done for a while.
type parkedContext struct {
	context.Context
	conn *conn

	mu      sync.Mutex
	watcher *time.Timer
	stopped chan struct{}
}

func (p *parkedContext) Done() <-chan struct{} {
	p.conn.endTurn()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watcher == nil {
		stopped := make(chan struct{})
		p.stopped, p.watcher = stopped, time.AfterFunc(watchAfter, func() {
			defer close(stopped)
			p.conn.server.budget.park(&p.conn.in.account)
			if p.conn.in.peerLeft() {
				p.conn.hangUp()
			}
		})
	}
	return p.Context.Done()
}

func (p *parkedContext) armed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.watcher != nil
}

// disarm gives the socket back to the connection's own goroutine.
func (p *parkedContext) disarm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watcher != nil && !p.watcher.Stop() {
		_ = p.conn.socket.SetReadDeadline(time.Unix(1, 0))
		<-p.stopped
		_ = p.conn.socket.SetReadDeadline(time.Time{})
		p.conn.server.budget.unpark(&p.conn.in.account)
	}
	p.watcher = nil
}
