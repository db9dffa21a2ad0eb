package kafka

import (
	"io"
	"net"
	"syscall"
	"unsafe"
)

// tune makes a bare TCP connection cheaper to use.
func tune(socket net.Conn) net.Conn {
	tcp, bare := socket.(*net.TCPConn)
	if !bare {
		return socket
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return socket
	}
	if tcp.RemoteAddr().(*net.TCPAddr).IP.IsLoopback() {
		// There is no network to spare, and where BBR is the system's choice its timers
		// double the cost of sending. The connection works whether or not this does.
		_ = raw.Control(func(fd uintptr) {
			_ = syscall.SetsockoptString(int(fd), syscall.IPPROTO_TCP, syscall.TCP_CONGESTION, "reno")
		})
	}
	return directSocket{tcp, raw}
}

// directSocket reads and writes without telling Go's scheduler, which is safe
// because neither call can block. Telling it wakes its monitor thread after
// every pause, and that thread then costs as much as a small request does.
type directSocket struct {
	*net.TCPConn
	raw syscall.RawConn
}

func (s directSocket) Read(into []byte) (n int, err error) {
	var errno syscall.Errno
	err = s.raw.Read(func(fd uintptr) bool {
		n, errno = transfer(syscall.SYS_READ, fd, into)
		return errno != syscall.EAGAIN
	})
	switch {
	case err == nil && errno != 0:
		err = errno
	case err == nil && n == 0 && len(into) > 0:
		err = io.EOF
	}
	return n, err
}

// Write leaves a full socket, and any error, to the ordinary way.
func (s directSocket) Write(data []byte) (n int, _ error) {
	_ = s.raw.Write(func(fd uintptr) bool {
		n, _ = transfer(syscall.SYS_WRITE, fd, data)
		return true
	})
	if n == len(data) {
		return n, nil
	}
	rest, err := s.TCPConn.Write(data[n:])
	return n + rest, err
}

func (s directSocket) poll(into []byte) (n int) {
	_ = s.raw.Read(func(fd uintptr) bool {
		n, _ = transfer(syscall.SYS_READ, fd, into)
		return true
	})
	return n
}

func transfer(call, fd uintptr, data []byte) (int, syscall.Errno) {
	for {
		n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
		if errno != syscall.EINTR {
			return max(int(n), 0), errno
		}
	}
}
