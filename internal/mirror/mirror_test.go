package mirror_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/internal/declare"
	"github.com/rivulet-streams/rivulet/internal/mirror"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run mirrors topic "t", and returns how many messages it copied.
func run(ctx context.Context, t *testing.T, from, to *brokertest.Broker, o mirror.Options) (int64, error) {
	t.Helper()
	var ends []*declare.Target
	for _, b := range []*brokertest.Broker{from, to} {
		end, err := declare.Open(b.ClientConfig())
		check(t, err)
		defer end.Close()
		ends = append(ends, end)
	}
	o.Topics, o.Notify = []string{"t"}, func(message string) { t.Log(message) }
	if o.Progress == nil {
		o.Progress = func(int64, int64) {}
	}
	copied, err := mirror.Run(ctx, ends[0], ends[1], o)
	if len(copied) == 0 {
		return 0, err
	}
	return copied[0].Messages, err
}

func TestMessagesWrittenButNotSavedAreNotRepeated(t *testing.T) {
	from, to := brokertest.New(t), brokertest.New(t)
	from.Publish("t", "first")
	_, err := run(t.Context(), t, from, to, mirror.Options{})
	check(t, err)

	// A run that was killed has copied two of three identical messages, and a stranger has published too.
	stamp := from.Read("t")[0].Timestamp
	twin := client.Message{Topic: "t", Value: []byte("twin"), Timestamp: stamp}
	_, err = from.Producer().SendAll(t.Context(), twin, twin, twin)
	check(t, err)
	_, err = to.Producer().SendAll(t.Context(), twin, client.Message{Topic: "t", Value: []byte("stranger")}, twin)
	check(t, err)
	from.Publish("t", "last")

	for _, want := range []int64{2, 0} {
		if copied, err := run(t.Context(), t, from, to, mirror.Options{}); err != nil || copied != want {
			t.Fatalf("copied %d, want %d: %v", copied, want, err)
		}
	}
	if got := strings.Join(to.Values("t"), " "); got != "first twin stranger twin twin last" {
		t.Errorf("the copy holds %s", got)
	}
}

func TestADeletedCopyStartsOver(t *testing.T) {
	from, to := brokertest.New(t), brokertest.New(t)
	from.Publish("t", "a", "b")
	for range 2 {
		if copied, err := run(t.Context(), t, from, to, mirror.Options{}); err != nil || copied != 2 {
			t.Fatalf("copied %d: %v", copied, err)
		}
		_, err := kadm.NewClient(to.Kafka()).DeleteTopic(t.Context(), "t")
		check(t, err)
	}
}

func TestFollow(t *testing.T) {
	from, to := brokertest.New(t), brokertest.New(t)
	from.Publish("t", "0")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := run(ctx, t, from, to, mirror.Options{Follow: true, Progress: func(done, _ int64) {
		if done == 3 {
			stop()
		} else {
			from.Publish("t", fmt.Sprint(done))
		}
	}})
	if got := to.Values("t"); err != nil || !slices.Equal(got, []string{"0", "1", "2"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
