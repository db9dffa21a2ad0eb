package process

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers the test that panics or times out, and so skips its cleanups.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
