// Package declare_test checks topics as code against real Apache Kafka and
// real Kafka Streams.
package declare_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

// env is a Kafka and a Rivulet.
type env struct {
	kafka   string
	secured securedListener
	rivulet *servers.Rivulet
}

// TestRealKafka shares one Kafka among its parts, since starting it is the slow step.
func TestRealKafka(t *testing.T) {
	secured, options := newSecuredListener(t)
	e := env{servers.StartKafka(t, options).Addr, secured, servers.StartRivulet(t, "--memory")}
	t.Run("kstreams", e.testKafkaStreams)
	t.Run("apply", e.testApply)
	t.Run("export", e.testExport)
	t.Run("mirror", e.testMirror)
	t.Run("mirror killed", e.testKilledMirror)
	t.Run("TLS and SASL", e.testSecured)
}

// run returns the standard output of a rivulet command that must succeed.
func (e env) run(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := e.rivulet.Command("rivulet", args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("rivulet %q: %v\n%s%s", args, err, output, &stderr)
	}
	return string(output)
}

func (e env) says(t *testing.T, want string, args ...string) {
	t.Helper()
	if output := e.run(t, args...); !strings.Contains(output, want) {
		t.Errorf("rivulet %q did not say %q:\n%s", args, want, output)
	}
}

func (e env) fails(t *testing.T, want string, args ...string) {
	t.Helper()
	if output, err := e.rivulet.Command("rivulet", args...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
		t.Errorf("rivulet %q did not fail with %q: %v\n%s", args, want, err, output)
	}
}

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, addr string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(addr))...)
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

// shape is a topic as Kafka itself reports it, with only its own settings.
type shape struct {
	Partitions int
	Config     map[string]string
}

func shapes(t *testing.T, addr string) map[string]shape {
	t.Helper()
	admin := kadm.NewClient(connect(t, addr))
	topics, err := admin.ListTopics(t.Context())
	check(t, err)
	described, err := admin.DescribeTopicConfigs(t.Context(), topics.Names()...)
	check(t, err)
	all := map[string]shape{}
	for _, topic := range described {
		check(t, topic.Err)
		s := shape{len(topics[topic.Name].Partitions), map[string]string{}}
		for _, setting := range topic.Configs {
			if setting.Source == kmsg.ConfigSourceDynamicTopicConfig {
				s.Config[setting.Key] = setting.MaybeValue()
			}
		}
		all[topic.Name] = s
	}
	return all
}
