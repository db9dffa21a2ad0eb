package kafka

import (
	"net"
	"runtime"
	"sync/atomic"
	"time"
)

// A client that waits for each reply sends its next request within microseconds,
// and waking a sleeping processor for that costs more than handling it. So a
// connection polls its socket for a moment before it sleeps, while that pays.
const (
	lingerFor = 100 * time.Microsecond
	// After a poll that finds nothing, up to this many reads go without one.
	maxLingerRest = 256
	// settleReads is how many reads in a row show that a connection is the busy one.
	settleReads = 8
)

// A poller reads what has arrived, without waiting. It gives 0 for nothing, and
// also for an error, which an ordinary read then meets again.
type poller interface{ poll(into []byte) int }

type lingerer struct {
	// socket is nil if the connection cannot be polled.
	socket poller
	// latest is the server's, and says who read last. A connection lingers only
	// while it is the one busy connection, so it takes no processor from another.
	latest *atomic.Pointer[lingerer]
	// rest counts down the reads until the next try. It restarts from backoff, which doubles at each miss.
	rest, backoff int
}

func newLingerer(socket net.Conn, latest *atomic.Pointer[lingerer]) lingerer {
	l := lingerer{latest: latest, rest: settleReads}
	if runtime.GOMAXPROCS(0) > 1 {
		l.socket, _ = socket.(poller)
	}
	return l
}

// read returns 0 if the caller should read in the ordinary way.
func (l *lingerer) read(into []byte) int {
	if l.latest.Swap(l) != l {
		l.rest = max(l.rest, settleReads)
	}
	if l.rest = max(l.rest-1, 0); l.socket == nil || l.rest > 0 {
		return 0
	}
	for start := time.Now(); time.Since(start) < lingerFor; {
		if n := l.socket.poll(into); n > 0 {
			l.backoff = 0
			return n
		}
	}
	l.backoff = min(2*l.backoff+1, maxLingerRest)
	l.rest = l.backoff
	return 0
}
