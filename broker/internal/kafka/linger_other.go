//go:build !unix

package kafka

import "syscall"

func readNow(syscall.RawConn, []byte) int { return 0 }

const canLinger = false
