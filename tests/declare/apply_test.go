package declare_test

import (
	"reflect"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

const bank = `asyncapi: 3.0.0
channels:
  customerProfile:
    address: CUSTOMER_PROFILES
    bindings: &durable
      kafka: {partitions: 9, replicas: 3, topicConfiguration: {min.insync.replicas: 2}}
  transactions: {address: TRANSACTIONS, bindings: *durable}
  small: {address: small}
`

func (e env) wantShape(t *testing.T, topic string, want shape) {
	t.Helper()
	if got := shapes(t, e.kafka)[topic]; !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %v, want %v", topic, got, want)
	}
}

func (e env) testApply(t *testing.T) {
	apply := func(text string, more ...string) []string {
		return append([]string{"apply", file(t, text), "--bootstrap", e.kafka}, more...)
	}
	e.fails(t, "INVALID_REPLICATION_FACTOR", apply(bank)...)
	e.says(t, "3 to create", apply(bank, "--max-replicas", "1", "--dry-run")...)
	e.wantShape(t, "small", shape{})
	e.says(t, "3 created", apply(bank, "--max-replicas", "1")...)
	e.says(t, "3 unchanged", apply(bank, "--max-replicas", "1")...)
	e.wantShape(t, "TRANSACTIONS", shape{9, map[string]string{"min.insync.replicas": "1"}})

	channel := func(name, binding string) string {
		return "asyncapi: 2.6.0\nchannels: {bystander: {}, " + name + ": {bindings: {kafka: " + binding + "}}}"
	}
	e.fails(t, "cannot go down from 9 to 3", apply(channel("TRANSACTIONS", "{partitions: 3}"))...)
	e.fails(t, "no.such.setting", apply(channel("small", "{partitions: 5, topicConfiguration: {no.such.setting: 1}}"))...)
	e.fails(t, "min.insync.replicas is 2 but replicas is 1", apply(channel("new", "{topicConfiguration: {min.insync.replicas: 2}}"))...)
	e.wantShape(t, "bystander", shape{})

	producer := connect(t, e.kafka, kgo.DefaultProduceTopic("small"))
	check(t, producer.ProduceSync(t.Context(), kgo.KeyStringRecord("21", "a"), kgo.KeyStringRecord("abc", "b"), kgo.KeyStringRecord("foobar", "c")).FirstErr())
	tighter := channel("small", "{partitions: 2, topicConfiguration: {cleanup.policy: [delete, compact], min.cleanable.dirty.ratio: 1}}")
	e.fails(t, "needs --yes", apply(tighter)...)
	e.says(t, "1 of its 3 keys would move", apply(tighter, "--yes")...)
	e.says(t, "2 unchanged", apply(tighter)...)
	e.wantShape(t, "small", shape{2, map[string]string{"cleanup.policy": "compact,delete", "min.cleanable.dirty.ratio": "1.0"}})
}

func (e env) testExport(t *testing.T) {
	process.Run(t, e.rivulet.Command("maprcli", "stream", "create", "-path", "/exported", "-ttl", "60", "-defaulttimestamptype", "logappendtime"))
	process.Run(t, e.rivulet.Command("maprcli", "stream", "topic", "create", "-path", "/exported", "-topic", "readings", "-partitions", "4"))
	e.run(t, "apply", file(t, e.run(t, "export", "--stream", "/exported")), "--bootstrap", e.kafka)
	e.wantShape(t, "readings", shape{4, map[string]string{"retention.ms": "60000", "message.timestamp.type": "LogAppendTime"}})
}
