package process

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

// Usage is what a process holds of the machine.
type Usage struct {
	// Resident is its memory in bytes, and PeakResident the most that has been.
	Resident, PeakResident int
	// Descriptors counts its open files and sockets.
	Descriptors int
}

// Usage reads the process's figures from /proc. It skips the test on a system that has none.
func (p *Process) Usage(t testing.TB) Usage {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("measuring a process needs Linux's /proc")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	if err != nil {
		t.Fatal(err)
	}
	size := func(field string) (kibibytes int) {
		_, rest, _ := strings.Cut(string(status), field+":")
		if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
			t.Fatalf("reading %s of %s: %v", field, p.name(), err)
		}
		return kibibytes << 10
	}
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.PID()))
	if err != nil {
		t.Fatal(err)
	}
	return Usage{Resident: size("VmRSS"), PeakResident: size("VmHWM"), Descriptors: len(open)}
}
