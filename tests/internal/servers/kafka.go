package servers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/tests/internal/install"
	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// KafkaOptions adjust [StartKafka].
type KafkaOptions struct {
	// Settings add to, or replace, those of server.properties.
	Settings map[string]string
	// Listeners are served besides the plain one, each written "NAME://host:port".
	Listeners []string
	// JVMFlags replace the flags that trade throughput for a quick start. A
	// benchmark must set them.
	JVMFlags []string
}

// Kafka is a real Apache Kafka: one KRaft node, both broker and controller.
type Kafka struct {
	*process.Process
	// Addr is its "host:port".
	Addr string
	// Dir holds its logs.
	Dir string
	// StartedIn is the time from launching the formatted node to its readiness.
	StartedIn time.Duration
}

// StartKafka starts release [install.KafkaVersion] of Apache Kafka.
func StartKafka(t testing.TB, options KafkaOptions) *Kafka {
	t.Helper()
	classPath := install.ClassPath(t, "org.apache.kafka:kafka_2.13:"+install.KafkaVersion, install.JavaLogger)
	addrs := FreeAddrs(t, 2)
	k := &Kafka{Addr: addrs[0], Dir: t.TempDir()}
	settings := map[string]string{
		"process.roles":                            "broker,controller",
		"node.id":                                  "1",
		"listeners":                                strings.Join(append([]string{"PLAINTEXT://" + k.Addr, "CONTROLLER://" + addrs[1]}, options.Listeners...), ","),
		"controller.listener.names":                "CONTROLLER",
		"controller.quorum.voters":                 "1@" + addrs[1],
		"log.dirs":                                 k.Dir,
		"offsets.topic.replication.factor":         "1",
		"offsets.topic.num.partitions":             "1",
		"transaction.state.log.replication.factor": "1",
		"transaction.state.log.min.isr":            "1",
		"transaction.state.log.num.partitions":     "1",
		"group.initial.rebalance.delay.ms":         "0",
		// On a busy machine the broker would miss its own controller's deadline.
		"broker.session.timeout.ms": "120000",
	}
	maps.Copy(settings, options.Settings)
	var text strings.Builder
	for name, value := range settings {
		fmt.Fprintf(&text, "%s=%s\n", name, value)
	}
	properties := filepath.Join(t.TempDir(), "server.properties")
	if err := os.WriteFile(properties, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	process.Run(t, install.Java(t, classPath, "kafka.tools.StorageTool", "format", "--cluster-id", "cml2dWxldC10ZXN0cy0wMQ", "--config", properties))

	node := install.Java(t, classPath, "-Xmx1g", "kafka.Kafka", properties)
	if options.JVMFlags != nil {
		node = install.TunedJava(t, options.JVMFlags, classPath, "kafka.Kafka", properties)
	}
	launched := time.Now()
	k.Process = process.Start(t, node)
	k.Await(t, func() error { return listsABroker(t.Context(), k.Addr) })
	k.StartedIn = time.Since(launched)
	return k
}

// listsABroker waits out the time in which a node answers but is still fenced.
func listsABroker(ctx context.Context, addr string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(addr), kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, client.SeedBrokers()[0])
	if err == nil && len(metadata.Brokers) == 0 {
		return errors.New("the node lists no broker")
	}
	return err
}
