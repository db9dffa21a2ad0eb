package servers

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/tests/internal/install"
	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// Rivulet is a running "rivulet serve".
type Rivulet struct {
	*process.Process
	// Addr is the "host:port" of its Kafka listener.
	Addr string
	// URL is its HTTP listener.
	URL string
	// Dir is its data directory.
	Dir string

	bin   string
	flags []string
}

// StartRivulet builds the working tree and serves a new data directory, with
// further flags for serve such as --memory or --fsync=false.
func StartRivulet(t testing.TB, flags ...string) *Rivulet {
	t.Helper()
	r := &Rivulet{bin: install.Rivulet(t), Dir: t.TempDir()}
	addrs := FreeAddrs(t, 2)
	r.Addr, r.URL = addrs[0], "http://"+addrs[1]
	r.flags = slices.Concat([]string{"serve", "--kafka", addrs[0], "--http", addrs[1], "--https", "off", "--rest-proxy", "off"}, flags)
	r.Restart(t)
	return r
}

// Restart serves the same directory on the same addresses, after a Kill.
func (r *Rivulet) Restart(t testing.TB) {
	t.Helper()
	serve := r.Command("rivulet", r.flags...)
	serve.Env = append(serve.Env, "RIVULET_URL=")
	r.Process = process.Start(t, serve)
	for _, addr := range []string{r.Addr, strings.TrimPrefix(r.URL, "http://")} {
		r.Await(t, func() error {
			conn, err := net.Dial("tcp", addr)
			if err != nil {
				return err
			}
			return conn.Close()
		})
	}
}

// Command returns a command that runs program, "rivulet" or "maprcli", against this broker.
func (r *Rivulet) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(r.bin, program), args...)
	cmd.Env = append(os.Environ(), "RIVULET_URL="+r.URL, "RIVULET_DATA="+r.Dir, "RIVULET_USER=", "RIVULET_PASSWORD=")
	return cmd
}
