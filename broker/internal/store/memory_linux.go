package store

import "syscall"

// preferHugePages spares a large segment most of its page faults.
func preferHugePages(segment []byte) {
	if len(segment) >= maxMemorySegmentSize {
		_ = syscall.Madvise(segment, syscall.MADV_HUGEPAGE) // It is only advice.
	}
}
