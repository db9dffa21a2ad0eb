//go:build !linux

package kafka

import "net"

func tune(socket net.Conn) net.Conn { return socket }
