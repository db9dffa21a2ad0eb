package brokertest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/stream/asyncapi"
)

func TestApply(t *testing.T) {
	path := filepath.Join(t.TempDir(), "topics.yaml")
	const document = "asyncapi: 2.6.0\nchannels: {orders: {bindings: {kafka: {partitions: 9}}}}"
	if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	b := brokertest.New(t)
	b.Apply(path)
	b.ApplyWith(path, asyncapi.Options{Stream: "/shop"})

	topics, err := kadm.NewClient(b.Kafka()).ListTopics(t.Context())
	if err != nil || len(topics["orders"].Partitions) != 9 || len(topics["/shop:orders"].Partitions) != 9 {
		t.Errorf("got %v, %v", topics, err)
	}
}
