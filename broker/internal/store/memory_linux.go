package store

import "syscall"

// preferHugePages spares a large segment most of its page faults, which would
// otherwise cost more than all else that a publish does.
func preferHugePages(segment []byte) {
	if len(segment) >= maxMemorySegmentSize {
		_ = syscall.Madvise(segment, syscall.MADV_HUGEPAGE) // It is only advice.
	}
}
