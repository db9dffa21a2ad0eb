// Package process runs the programs that a test starts, so that none outlives
// the test and a failure shows what they printed.
package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Patience bounds every wait. It is long because the machine may be busy, and
// only a failing test ever spends it.
const Patience = 3 * time.Minute

const (
	pollInterval = 25 * time.Millisecond
	shownBytes   = 6 << 10
)

// Process is a running program.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Start starts cmd and kills it when the test ends. Output that cmd does not
// already send elsewhere goes to a log, whose end a failed test prints.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	if cmd.Stderr == nil {
		cmd.Stderr = log
	}
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &Process{cmd: cmd, logPath: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The outcome is in cmd.ProcessState.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if output := p.Output(); t.Failed() && output != "" {
			t.Logf("%s printed:\n%s", p.name(), output[max(0, len(output)-shownBytes):])
		}
	})
	return p
}

// PID returns the operating system's id for the process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Kill ends the process as kill -9 does, and waits for it to go.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has gone already.
	<-p.exited
}

// Output returns the log so far.
func (p *Process) Output() string {
	output, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(output)
}

// Await calls check until it returns nil. The test fails with check's last
// error if the process ends or [Patience] runs out first.
func (p *Process) Await(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.After(Patience)
	for err := check(); err != nil; err = check() {
		select {
		case <-p.exited:
			t.Fatalf("%s ended (%v): %v", p.name(), p.cmd.ProcessState, err)
		case <-deadline:
			t.Fatalf("after %v: %v", Patience, err)
		case <-time.After(pollInterval):
		}
	}
}

func (p *Process) name() string { return filepath.Base(p.cmd.Path) }

// Output runs cmd to its end and returns its standard output. An error holds
// everything that cmd printed.
func Output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	dieWithParent(cmd)
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("%s: %w\n%s%s", filepath.Base(cmd.Path), err, &stdout, &stderr)
	}
	return stdout.String(), err
}

// Run is [Output] for a command that must succeed.
func Run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	output, err := Output(cmd)
	if err != nil {
		t.Fatal(err)
	}
	return output
}
