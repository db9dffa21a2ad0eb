package kafka

import (
	"context"
	"math/bits"
	"sync"
)

// requestBudget is the memory that all large requests and responses in flight share.
const requestBudget = 256 << 20

// budget makes readers of large frames wait for memory. A frame's buffer grows
// in steps, so all could be waiting with half a frame each; to break that, one
// reader at a time may overdraw until its frame is done.
type budget struct {
	mu        sync.Mutex
	free      int
	overdrawn *frameReader
	// freed is made when a reader waits, and closed when it should look again.
	freed chan struct{}
}

func newBudget(size int) *budget { return &budget{free: size} }

func (b *budget) take(ctx context.Context, r *frameReader, size int) error {
	for {
		b.mu.Lock()
		if b.free < size && b.overdrawn == nil {
			b.overdrawn = r
		}
		if b.free >= size || b.overdrawn == r {
			b.free -= size
			b.mu.Unlock()
			return nil
		}
		if b.freed == nil {
			b.freed = make(chan struct{})
		}
		freed := b.freed
		b.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// overdraw accounts for memory that is in use already.
func (b *budget) overdraw(size int) { b.change(func() { b.free -= size }) }

func (b *budget) give(size int) { b.change(func() { b.free += size }) }

// settle notes that a reader holds nothing.
func (b *budget) settle(r *frameReader) {
	b.change(func() {
		if b.overdrawn == r {
			b.overdrawn = nil
		}
	})
}

func (b *budget) change(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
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
