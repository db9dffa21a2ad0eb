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
