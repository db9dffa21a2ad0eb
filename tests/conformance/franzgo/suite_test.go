package franzgo

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/tests/internal/install"
	"github.com/rivulet-streams/rivulet/tests/internal/process"
	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

const (
	suite          = "github.com/twmb/franz-go/pkg/kgo"
	user, password = "alice", "correct-horse"
)

// allowedSkips are the only reasons for which a test may skip.
var allowedSkips = []string{
	"broker does not support share groups",
	"skipping OAUTHBEARER test",
	"broker still takes produce v2",
}

type outcome struct {
	action string
	output []byte
}

func TestSuite(t *testing.T) {
	broker := servers.StartRivulet(t)
	guarded := startGuarded(t)
	selected := brokerTests(t)
	for _, required := range []string{"TestGroupETL", "TestTxnEtl"} {
		if !slices.Contains(selected, required) {
			t.Fatalf("%s is not among the selected tests %v", required, selected)
		}
	}
	outcomes := run(t, selected,
		"KGO_SEEDS="+broker.Addr, "KGO_TEST_RF=1", "KGO_TEST_RECORDS=10000",
		"KGO_TEST_SCRAM_SEEDS="+guarded.Addr, "KGO_TEST_SCRAM="+user+":"+password,
	)

	for name, o := range outcomes {
		output := string(o.output)
		excused := slices.ContainsFunc(allowedSkips, func(reason string) bool { return strings.Contains(output, reason) })
		if o.action != "pass" && (o.action != "skip" || !excused) {
			t.Errorf("%s: %s\n%s", name, o.action, output[max(0, len(output)-3000):])
		}
	}
	byAction := map[string][]string{}
	for _, name := range selected {
		if outcomes[name] == nil {
			t.Errorf("%s did not run", name)
			continue
		}
		byAction[outcomes[name].action] = append(byAction[outcomes[name].action], name)
	}
	t.Logf("of %d tests that use a broker, %d passed and %d skipped: %v", len(selected), len(byAction["pass"]), len(byAction["skip"]), byAction["skip"])
}

// TestSCRAM512 covers the hash that the suite does not use unless it is told to.
func TestSCRAM512(t *testing.T) {
	addr := startGuarded(t).Addr
	outcomes := run(t, []string{"TestSCRAMAuth"}, "KGO_SEEDS="+addr, "KGO_TEST_SCRAM_SEEDS="+addr, "KGO_TEST_SCRAM="+user+":"+password+":512")
	if o := outcomes["TestSCRAMAuth"]; o == nil || o.action != "pass" {
		t.Errorf("TestSCRAMAuth did not pass: %s", o)
	}
}

// startGuarded starts a broker that demands a login. The suite's other tests send none.
func startGuarded(t *testing.T) *servers.Rivulet {
	users := filepath.Join(t.TempDir(), "users")
	add := exec.Command(filepath.Join(install.Rivulet(t), "rivulet"), "user", "add", user, "--users", users)
	add.Stdin = strings.NewReader(password + "\n")
	process.Run(t, add)
	return servers.StartRivulet(t, "--users", users)
}

// run returns the outcome of each test and subtest, and of the whole run under the name "".
func run(t *testing.T, tests []string, env ...string) map[string]*outcome {
	// Most of the tests wait on timers, so more of them than there are cores can run at once.
	cmd := exec.Command("go", "test", "-json", "-count=1", "-vet=off", "-parallel=12", "-timeout=8m", "-run=^("+strings.Join(tests, "|")+")$", suite)
	cmd.Env = append(os.Environ(), env...)
	report, err := process.Output(cmd)
	if report == "" {
		t.Fatal(err)
	}
	outcomes := map[string]*outcome{}
	for line := range strings.Lines(report) {
		var event struct{ Action, Test, Output string }
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if outcomes[event.Test] == nil {
			outcomes[event.Test] = &outcome{action: "unfinished"}
		}
		outcomes[event.Test].output = append(outcomes[event.Test].output, event.Output...)
		if slices.Contains([]string{"pass", "fail", "skip"}, event.Action) {
			outcomes[event.Test].action = event.Action
		}
	}
	return outcomes
}
