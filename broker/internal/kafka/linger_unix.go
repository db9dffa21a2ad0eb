//go:build unix

package kafka

import "syscall"

// readNow reads what has arrived, without waiting. It gives 0 for nothing, and
// also for an error, which an ordinary read then meets again.
func readNow(socket syscall.RawConn, into []byte) (n int) {
	_ = socket.Read(func(fd uintptr) bool {
		n, _ = syscall.Read(int(fd), into)
		return true
	})
	return max(n, 0)
}

const canLinger = true
