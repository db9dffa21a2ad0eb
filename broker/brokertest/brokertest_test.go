package brokertest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEachTestHasItsOwnBroker(t *testing.T) {
	first, second := brokertest.New(t), brokertest.New(t)
	first.Publish("t", "one")
	second.Publish("t", "two")
	if got := append(first.Values("t"), second.Values("t")...); !slices.Equal(got, []string{"one", "two"}) {
		t.Fatalf("read %q", got)
	}
}

func TestDataOnDiskOutlivesTheBroker(t *testing.T) {
	dir := t.TempDir()
	t.Run("publish", func(t *testing.T) { brokertest.New(t, brokertest.OnDisk(dir)).Publish("t", "kept") })
	if got := brokertest.New(t, brokertest.OnDisk(dir)).Values("t"); !slices.Equal(got, []string{"kept"}) {
		t.Fatalf("read %q", got)
	}
}

// errorLog keeps the errors that would have failed the test.
type errorLog struct {
	testing.TB
	errors []string
}

func (l *errorLog) Errorf(format string, args ...any) {
	l.errors = append(l.errors, fmt.Sprintf(format, args...))
}

func TestAnUnnoticedSendErrorFailsTheTest(t *testing.T) {
	var log errorLog
	t.Run("careless", func(t *testing.T) {
		log.TB = t
		_ = brokertest.New(&log).Producer().Queue(t.Context(), client.Message{Topic: "/missing:t"})
	})
	if len(log.errors) != 1 || !strings.Contains(log.errors[0], "/missing") {
		t.Fatalf("the test was told %q", log.errors)
	}
}

func TestReadReturnsOnePartitionAfterAnother(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	b.Maprcli("stream create -path /s -defaultpartitions 8")
	var messages []client.Message
	for i := range int32(16) {
		messages = append(messages, client.Message{Topic: "/s:t", Partition: new(7 - i%8), Value: fmt.Append(nil, i)})
	}
	_, err := b.Producer().SendAll(t.Context(), messages...)
	ok(t, err)
	holds(t, b, "/s:t", strings.Fields("7 15 6 14 5 13 4 12 3 11 2 10 1 9 0 8")...)
}
