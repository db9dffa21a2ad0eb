package kafka

import (
	"context"
	"math/bits"
	"sync"
	"time"

	"github.com/rivulet-streams/rivulet/stream"
)

const (
	// requestBudget is the memory that all large requests and responses in flight share.
	requestBudget = 256 << 20
	// While others wait for memory, a peer that holds some is dropped if it
	// takes longer than strideLimit to send or read a stride, or its call stays parked for that long.
	stride      = 1 << 20
	strideLimit = 2 * time.Second
	sweepEvery  = strideLimit / 8
)

// budget makes connections wait for memory. A frame's buffer grows in steps, so
// all could be waiting with half a frame each; to break that, one connection at
// a time may overdraw until it holds nothing.
type budget struct {
	mu        sync.Mutex
	free      int
	overdrawn *account
	// freed is made when a connection waits, and closed when it should look again.
	freed chan struct{}
	// due holds the accounts that are parked or wait for their peers, with when they may be dropped.
	due   map[*account]time.Time
	swept time.Time
}

// account is one connection's dealings with the budget. Others use only drop.
type account struct {
	drop func(cause error)
	held int
	// moved and waited measure the present stride.
	moved  int
	waited time.Duration
}

func newBudget(size int) *budget { return &budget{free: size, due: map[*account]time.Time{}} }

func (b *budget) tryTake(a *account, size int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.grant(a, size)
}

func (b *budget) grant(a *account, size int) bool {
	if b.free < size && b.overdrawn == nil {
		b.overdrawn = a
	}
	if b.free < size && b.overdrawn != a {
		return false
	}
	b.free, a.held = b.free-size, a.held+size
	return true
}

// take calls beforeWaiting if the memory is not there at once.
func (b *budget) take(ctx context.Context, a *account, size int, beforeWaiting func()) error {
	for {
		b.mu.Lock()
		if b.grant(a, size) {
			b.mu.Unlock()
			return nil
		}
		if b.freed == nil {
			b.freed = make(chan struct{})
		}
		freed := b.freed
		b.dropStalled()
		b.mu.Unlock()
		beforeWaiting()
		select {
		case <-freed:
		case <-time.After(sweepEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// give returns memory. A negative size accounts for memory that is in use already.
func (b *budget) give(a *account, size int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.free, a.held = b.free+size, a.held-size; a.held == 0 {
		a.moved, a.waited = 0, 0
		if b.overdrawn == a {
			b.overdrawn = nil
		}
	}
	b.wake()
}

func (b *budget) wake() {
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}

// awaitPeer reads or writes a buffer that counts against the budget.
func (b *budget) awaitPeer(a *account, transfer func() (int, error)) (int, error) {
	start := time.Now()
	b.mu.Lock()
	b.due[a] = start.Add(strideLimit - a.waited)
	b.mu.Unlock()
	n, err := transfer()
	if a.moved, a.waited = a.moved+n, a.waited+time.Since(start); a.moved >= stride {
		a.moved, a.waited = 0, 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.due, a)
	return n, err
}

// park notes that a's call waits for as long as its client likes, until unpark.
func (b *budget) park(a *account) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.overdrawn == a:
		// Everyone who has half a frame waits for the overdraft, so it cannot be sat on.
		b.due[a], b.swept = time.Time{}, time.Time{}
		b.wake()
	case a.held > 0:
		b.due[a] = time.Now().Add(strideLimit)
	}
}

func (b *budget) unpark(a *account) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.due, a)
}

func (b *budget) dropStalled() {
	now := time.Now()
	if now.Sub(b.swept) < sweepEvery {
		return
	}
	b.swept = now
	for a, due := range b.due {
		if now.After(due) {
			delete(b.due, a)
			a.drop(stream.Errorf(stream.ErrUnavailable, "the client stalled or waited in a large request or response while others needed its memory"))
		}
	}
}

func (b *budget) available() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.free
}

// idleBuffers holds buffers by the base-2 logarithm of their size.
var idleBuffers [bits.UintSize]sync.Pool

// bufferSize returns the size of the buffer that borrow gives.
func bufferSize(size int) int { return 1 << bits.Len(uint(size-1)) }

// borrow returns a buffer of at least the given size, which holds old bytes.
func borrow(size int) []byte {
	size = bufferSize(size)
	if buffer, ok := idleBuffers[bits.Len(uint(size))].Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, size)
}

// recycle takes back a buffer, unless appending has given it an odd size.
func recycle(buffer []byte) {
	if buffer = buffer[:cap(buffer)]; len(buffer) > 0 && len(buffer) == bufferSize(len(buffer)) {
		idleBuffers[bits.Len(uint(len(buffer)))].Put(&buffer)
	}
}
