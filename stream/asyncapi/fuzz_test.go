package asyncapi_test

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/stream/asyncapi"
)

// leavesDirectory matches what could make a reference to a file that is not the test's.
var leavesDirectory = regexp.MustCompile(`\.\.|[\\%\x00]|!!binary|(^|[^\w#])/`)

// FuzzRead checks that any text is refused clearly, or declares valid topics, each once.
func FuzzRead(f *testing.F) {
	for _, text := range []string{
		bound("{partitions: 2, replicas: 1, topicConfiguration: {cleanup.policy: [compact, delete], retention.ms: 1000}}"),
		v2 + "servers: {k: {protocol: kafka}}\nchannels:\n  a.{p}: &a\n    servers: [k]\n    parameters: {p: {schema: {enum: [x, y], default: x}}}\n  b: {<<: *a}\n",
		v3 + "channels: {c: {$ref: '#/components/channels/d'}, e: {$ref: 'other.yaml#/e'}}\ncomponents: {channels: {d: {$ref: '#/channels/c'}}}\n",
		`{"asyncapi": "3.0.0", "x-rivulet-streams": {"s": {"ttl": 1}}, "channels": {"c": {"address": "t", "bindings": {"kafka": {"partitions": 2e0}}}}}`,
	} {
		f.Add(text, false)
	}
	path := filepath.Join(f.TempDir(), "a.yaml")
	f.Fuzz(func(t *testing.T, text string, forKafka bool) {
		if leavesDirectory.MatchString(text) {
			return
		}
		document, err := asyncapi.Read(strings.NewReader(text), path, asyncapi.Options{ForKafka: forKafka})
		if err != nil {
			if !errors.Is(err, stream.ErrInvalid) {
				t.Errorf("the refusal is of another kind: %v", err)
			}
			return
		}
		seen := map[string]bool{}
		for _, topic := range document.Topics {
			_, bare := stream.Split(topic.Name)
			if err := stream.CheckTopicName(bare); err != nil || seen[topic.Name] || topic.Partitions < 0 || topic.Replicas < 0 {
				t.Errorf("declared %+v: %v", topic, err)
			}
			seen[topic.Name] = true
		}
	})
}
