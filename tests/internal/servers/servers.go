// Package servers starts brokers as processes of their own, on loopback: the
// rivulet program and a real Apache Kafka. Each is ready when it is returned,
// and is killed when the test ends.
package servers

import (
	"net"
	"testing"
)

// FreeAddrs returns n distinct loopback addresses that nothing listens on, for
// a server that must be told its port or must keep it across a restart.
func FreeAddrs(t testing.TB, n int) []string {
	t.Helper()
	addrs := make([]string, n)
	for i := range addrs {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		addrs[i] = listener.Addr().String()
	}
	return addrs
}
