package broker_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

// keeper is a broker with a stream /s, for watching what a topic keeps.
type keeper struct {
	*brokertest.Broker
	t *testing.T
}

func newKeeper(t *testing.T, o stream.Options, options ...brokertest.Option) keeper {
	k := keeper{brokertest.New(t, options...), t}
	k.CreateStream("/s", o)
	return k
}

func onBothStores(t *testing.T, o stream.Options, test func(keeper)) {
	t.Parallel()
	t.Run("memory", func(t *testing.T) { test(newKeeper(t, o)) })
	t.Run("disk", func(t *testing.T) { test(newKeeper(t, o, brokertest.OnDisk(t.TempDir()))) })
}

func (k keeper) must(err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}

func (k keeper) createTopic(name string, settings ...string) {
	k.t.Helper()
	config := map[string]*string{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		config[name] = &value
	}
	_, err := kadm.NewClient(k.Kafka()).CreateTopic(k.t.Context(), 1, 1, config, name)
	k.must(err)
}

// send publishes "key=value", a tombstone "key=" or a keyless "=value", each in a batch of its own.
func (k keeper) send(topic string, messages ...string) {
	k.t.Helper()
	orNil := func(text string) []byte { return slices.Concat([]byte(text)) }
	for _, message := range messages {
		key, value, _ := strings.Cut(message, "=")
		_, err := k.Producer().Send(k.t.Context(), client.Message{Topic: topic, Key: orNil(key), Value: orNil(value)})
		k.must(err)
	}
}

func (k keeper) expect(topic, want string) {
	k.t.Helper()
	var held []string
	for _, r := range k.Read(topic) {
		held = append(held, fmt.Sprintf("%d:%s=%s", r.Offset, r.Key, r.Value))
	}
	if got := strings.Join(held, " "); got != want {
		k.t.Fatalf("%s holds %q, want %q", topic, got, want)
	}
}

func TestMessagesExpireByAppendTimeAndStayExpired(t *testing.T) {
	onBothStores(t, stream.Options{TTL: new(stream.Seconds(3600))}, func(k keeper) {
		k.createTopic("/s:forever", "retention.ms=-1")
		k.createTopic("/s:brief", "retention.ms=600000")
		for _, topic := range []string{"/s:t", "/s:forever", "/s:brief"} {
			k.send(topic, "a=1")
		}
		k.Advance(40 * time.Minute)
		_, err := k.Producer().Send(k.t.Context(), client.Message{Topic: "/s:t", Value: []byte("stamped long ago"), Timestamp: time.UnixMilli(1)})
		k.must(err)
		k.expect("/s:brief", "")
		k.Advance(40 * time.Minute)
		k.must(k.Admin().EditStream(k.t.Context(), "/s", stream.Options{TTL: new(stream.Seconds(0))}))
		k.expect("/s:t", "1:=stamped long ago")
		k.expect("/s:forever", "0:a=1")
		k.send("/s:brief", "a=2")
		k.expect("/s:brief", "1:a=2")
	})
}

// No cleaner can have run between the edit and the read.
func TestAnExpiredMessageIsInvisibleAtOnce(t *testing.T) {
	onBothStores(t, stream.Options{}, func(k keeper) {
		k.send("/s:t", "a=1")
		k.Advance(time.Hour)
		k.send("/s:t", "a=2")
		k.must(k.Admin().EditStream(k.t.Context(), "/s", stream.Options{TTL: new(stream.Seconds(1800))}))
		k.expect("/s:t", "1:a=2")
	})
}

func TestRetentionBytesKeepsAtLeastThatMuch(t *testing.T) {
	onBothStores(t, stream.Options{Compression: stream.CompressionOff}, func(k keeper) {
		// Each batch takes 70 bytes.
		k.createTopic("/s:t", "retention.bytes=150")
		k.send("/s:t", "a=1", "a=2", "a=3", "a=4", "a=5")
		k.expect("/s:t", "2:a=3 3:a=4 4:a=5")
		topics, err := k.Admin().Topics(k.t.Context(), "/s")
		if k.must(err); topics[0].Physical != 210 {
			k.t.Fatalf("the topic takes %d bytes", topics[0].Physical)
		}
	})
}

func TestCompactionKeepsEachKeysNewestMessage(t *testing.T) {
	const hour = stream.Millis(3600_000)
	onBothStores(t, stream.Options{Compact: new(true), MinCompactionLag: new(hour), DeleteRetention: new(5 * hour)}, func(k keeper) {
		k.send("/s:t", "a=1", "b=1", "=keyless", "a=2", "c=1", "b=")
		k.must(k.Admin().PurgeStream(k.t.Context(), "/s"))
		k.expect("/s:t", "0:a=1 1:b=1 2:=keyless 3:a=2 4:c=1 5:b=")
		k.Advance(50 * time.Minute)
		k.send("/s:t", "c=2", "d=")
		k.Advance(20 * time.Minute)
		k.expect("/s:t", "2:=keyless 3:a=2 4:c=1 5:b= 6:c=2 7:d=")
		k.Advance(4 * time.Hour)
		k.expect("/s:t", "2:=keyless 3:a=2 6:c=2 7:d=")
		// A reader still reaches the end when the last message has gone.
		k.Advance(time.Hour)
		k.expect("/s:t", "2:=keyless 3:a=2 6:c=2")
		// The stream's TTL applies as well.
		k.Advance(7 * brokertest.Day)
		k.expect("/s:t", "")
	})
}

func TestATopicThatOnlyCompactsIgnoresTheTTL(t *testing.T) {
	onBothStores(t, stream.Options{}, func(k keeper) {
		k.createTopic("/s:table", "cleanup.policy=compact")
		k.createTopic("/s:both", "cleanup.policy=compact,delete")
		for _, topic := range []string{"/s:table", "/s:both", "/s:plain"} {
			k.send(topic, "a=1", "a=2")
		}
		k.Advance(brokertest.Day)
		k.expect("/s:both", "1:a=2")
		k.expect("/s:plain", "0:a=1 1:a=2")
		k.Advance(7 * brokertest.Day)
		k.expect("/s:table", "1:a=2")
		k.expect("/s:both", "")
	})
}

func TestPurgeReturnsTheSpaceOfExpiredMessages(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	k := newKeeper(t, stream.Options{Compression: stream.CompressionOff}, brokertest.OnDisk(dir))
	k.createTopic("/s:kept", "retention.ms=-1")
	for i := range 4 {
		k.Publish("/s:t", strings.Repeat("x", 900_000))
		k.send("/s:kept", fmt.Sprint("k=", i))
	}
	k.Advance(8 * brokertest.Day)
	k.must(k.Admin().PurgeStream(t.Context(), "/s"))
	k.must(k.Close())

	var size int64
	k.must(filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	if size > 100_000 {
		t.Errorf("the directory still takes %d bytes", size)
	}
	k = keeper{brokertest.New(t, brokertest.OnDisk(dir)), t}
	k.expect("/s:kept", "0:k=0 1:k=1 2:k=2 3:k=3")
	k.send("/s:t", "a=1")
	k.expect("/s:t", "4:a=1")
}
