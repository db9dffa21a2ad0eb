package declare_test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/rivulet-streams/rivulet/tests/internal/install"
	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// hints holds, for each topology in Topologies.java, what its description leaves out.
var hints = map[string]string{
	"count":             "--store scratch=unlogged",
	"windows":           "--store hourly=window:61m --store visits=session:2h --store sliding=window:2m",
	"inner-join":        "--store KSTREAM-JOINTHIS-0000000008-store=join:2m --store KSTREAM-JOINOTHER-0000000009-store=join:2m",
	"outer-join":        "--store pairs-outer-this-join-store=join:3m --store pairs-outer-other-join-store=join:3m",
	"table-join":        "",
	"tables":            "",
	"foreign-key":       "",
	"named-foreign-key": "",
	"global":            "",
	"cogroup":           "",
	"chain":             "--partitions wide-repartition=4",
	"versioned":         "--store prices=versioned:1h",
	"optimized":         "--optimized",
}

func (e env) testKafkaStreams(t *testing.T) {
	admin := kadm.NewClient(connect(t, e.kafka))
	for name, partitions := range map[string]int32{"one": 1, "two": 2, "also-two": 2, "three": 3, "out": 1} {
		_, err := admin.CreateTopic(t.Context(), partitions, 1, nil, name)
		check(t, err)
	}
	dir := t.TempDir()
	classPath := install.ClassPath(t, "org.apache.kafka:kafka-streams:"+install.KafkaVersion, install.JavaLogger)
	process.Run(t, install.Java(t, install.Javac(t, classPath, "testdata/Topologies.java"), "Topologies", e.kafka, dir))
	arguments := func(verb, id, topology string, more ...string) []string {
		return slices.Concat([]string{"kstreams", verb, "--application-id", id, filepath.Join(dir, topology+".txt"), "--bootstrap", e.kafka}, strings.Fields(hints[topology]), more)
	}

	created := shapes(t, e.kafka)
	for id := range hints {
		var prediction struct {
			Topics []struct {
				Name string
				shape
			}
		}
		check(t, json.Unmarshal([]byte(e.run(t, arguments("predict", id, id, "--json")...)), &prediction))
		predicted := map[string]shape{}
		for _, topic := range prediction.Topics {
			predicted[strings.TrimPrefix(topic.Name, id+"-")] = topic.shape
		}
		if want := under(created, id); len(want) == 0 || !reflect.DeepEqual(predicted, want) {
			t.Errorf("%s: predicted\n%v\nbut Kafka Streams created\n%v", id, predicted, want)
		}
		e.run(t, arguments("check", id, id, "--replicas", "1")...)
	}

	e.run(t, arguments("create", "ahead", "windows")...)
	if got, want := under(shapes(t, e.kafka), "ahead"), under(created, "windows"); !reflect.DeepEqual(got, want) {
		t.Errorf("created\n%v\nbut Kafka Streams created\n%v", got, want)
	}
	e.fails(t, "ahead-hourly-changelog: this changelog has one replica", arguments("check", "ahead", "windows")...)
	e.fails(t, "ahead-hourly-changelog: orphaned", arguments("check", "ahead", "global", "--replicas", "1")...)
	e.fails(t, "could choose more than 2 partitions", arguments("create", "open", "tables")...)
}

// under returns an application's topics, without its id in their names.
func under(all map[string]shape, id string) map[string]shape {
	own := map[string]shape{}
	for name, s := range all {
		if rest, ok := strings.CutPrefix(name, id+"-"); ok {
			own[rest] = s
		}
	}
	return own
}
