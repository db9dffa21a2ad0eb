package plan_test

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/internal/topicconfig"
	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/stream/plan"
)

func config(text string) map[string]string {
	settings := map[string]string{}
	for _, pair := range strings.Fields(text) {
		name, value, _ := strings.Cut(pair, "=")
		settings[name] = value
	}
	return settings
}

// catalog has one topic, "t", with 4 partitions, 3 replicas and the given settings.
func catalog(kafka bool, settings string, messages int64) stream.Catalog {
	defaults := stream.Defaults("ann")
	t := stream.StoredTopic{Declaration: stream.Declaration{Name: "t", Partitions: 4, Replicas: 3, Config: config(settings)}, Inherited: topicconfig.Inherited(defaults), Messages: messages}
	if kafka {
		return stream.Catalog{Topics: []stream.StoredTopic{t}}
	}
	t.Name = "/default:t"
	return stream.Catalog{Resolver: &stream.Resolver{User: "ann"}, Streams: map[stream.Path]stream.Settings{stream.Default: defaults}, Topics: []stream.StoredTopic{t}}
}

func request(declarations ...stream.Declaration) (r plan.Request) {
	for i, d := range declarations {
		r.Topics = append(r.Topics, plan.Topic{Declaration: d, Source: fmt.Sprint("f:", i+1)})
	}
	return r
}

func TestDrops(t *testing.T) {
	for _, c := range []struct {
		before, after string
		drops         bool
	}{
		{"", "retention.ms=1000", true},
		{"", "retention.ms=604800000", false},
		{"", "retention.ms=-1", false},
		{"retention.ms=-1", "retention.ms=99999999999", true},
		{"", "retention.bytes=100", true},
		{"retention.bytes=100", "retention.bytes=-1", false},
		{"", "cleanup.policy=compact", true},
		{"cleanup.policy=compact", "retention.ms=1", false},
		{"cleanup.policy=compact", "cleanup.policy=compact,delete", true},
		{"cleanup.policy=compact", "cleanup.policy=delete retention.ms=-1", false},
		{"cleanup.policy=compact", "delete.retention.ms=1", true},
		{"cleanup.policy=compact min.compaction.lag.ms=9", "min.compaction.lag.ms=1", true},
		{"", "delete.retention.ms=1 max.message.bytes=10", false},
	} {
		want := request(stream.Declaration{Name: "t", Config: config(c.after)})
		for _, kafka := range []bool{false, true} {
			if got := plan.Make(catalog(kafka, c.before, 1), want).Drops(); got != c.drops {
				t.Errorf("%q to %q: drops is %t", c.before, c.after, got)
			}
			if plan.Make(catalog(kafka, c.before, 0), want).Drops() {
				t.Errorf("%q to %q drops messages from an empty topic", c.before, c.after)
			}
		}
	}
	shorter := plan.Request{Streams: []stream.PathDeclaration{{Path: "/default", Options: stream.Options{TTL: new(stream.Seconds(1))}}}}
	if !plan.Make(catalog(false, "", 1), shorter).Drops() || plan.Make(catalog(false, "retention.ms=5000", 1), shorter).Drops() {
		t.Error("a shorter TTL must drop the messages of just those topics that inherit it")
	}
}

func TestRefusals(t *testing.T) {
	type d = stream.Declaration
	for _, c := range []struct {
		kafka bool
		want  []d
		says  string
	}{
		{false, []d{{Name: "t", Partitions: 3}}, "maprcli stream topic delete -path /default -topic t"},
		{true, []d{{Name: "t", Partitions: 3}}, "--delete --topic t"},
		{false, []d{{Name: "new", Replicas: 2, Config: config("min.insync.replicas=3")}}, "f:1: /default:new: min.insync.replicas is 3 but replicas is 2"},
		{false, []d{{Name: "t", Replicas: 1}}, "min.insync.replicas is 2 but replicas is 1"},
		{true, []d{{Name: "t", Replicas: 5, Config: config("min.insync.replicas=4")}}, "min.insync.replicas is 4 but replicas is 3"},
		{false, []d{{Name: "u"}, {Name: "/default:u", Partitions: 2}}, "f:2: /default:u: it is declared differently"},
		{true, []d{{Name: "a.b"}, {Name: "a_b"}}, "cannot hold it beside a.b"},
		{true, []d{{Name: "/s:t"}}, "illegal"},
		{false, []d{{Name: "new", Partitions: 5000}}, "between 1 and 4096"},
	} {
		refusals := plan.Make(catalog(c.kafka, "min.insync.replicas=2", 0), request(c.want...)).Refusals()
		if len(refusals) != 1 || !strings.Contains(refusals[0], c.says) {
			t.Errorf("%v: got %q, want %q", c.want, refusals, c.says)
		}
	}
}

func TestWhatMatchesIsLeftAlone(t *testing.T) {
	for _, kafka := range []bool{false, true} {
		have := catalog(kafka, "cleanup.policy=delete,compact min.cleanable.dirty.ratio=1.0 segment.ms=5", 1)
		same := stream.Declaration{Name: "t", Partitions: 4, Config: config("cleanup.policy=compact,delete min.cleanable.dirty.ratio=1")}
		if p := plan.Make(have, request(same, same)); p.Changes() || len(p.Topics) != 1 {
			t.Errorf("got %+v", p)
		}
	}
}

func TestKeyCounter(t *testing.T) {
	// Kafka's Java client hashes "21" to 1173551340, "abc" to 479470107 and "foobar" to 1357151166.
	java := plan.NewKeyCounter(1, 2)
	for _, key := range []string{"21", "abc", "foobar", "abc"} {
		java.Add([]byte(key), 0)
	}
	java.Add(nil, 0)
	if got := java.Moves(); got.Total != 3 || got.Moved != 1 || !strings.Contains(got.Partitioner, "murmur2") {
		t.Errorf("got %+v", got)
	}

	crc, moved := plan.NewKeyCounter(3, 6), 0
	for i := range 100 {
		key := []byte(fmt.Sprint("key", i))
		hash := crc32.ChecksumIEEE(key)
		if crc.Add(key, int32(hash%3)); hash%3 != hash%6 {
			moved++
		}
	}
	if got := crc.Moves(); got.Moved != moved || !strings.Contains(got.Partitioner, "CRC-32") {
		t.Errorf("got %+v, want %d moved", got, moved)
	}
}
