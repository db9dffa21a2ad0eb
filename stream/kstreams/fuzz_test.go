package kstreams_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/stream/kstreams"
)

// FuzzTopology checks that any text is refused clearly, or predicts topics that could be created.
func FuzzTopology(f *testing.F) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		f.Fatal("there are no topologies to start from:", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text), true)
	}
	f.Fuzz(func(t *testing.T, text string, reuse bool) {
		var prediction kstreams.Prediction
		topology, err := kstreams.Parse(strings.NewReader(text), "topology.txt")
		if err == nil {
			prediction, err = kstreams.Predict(topology, kstreams.Options{ApplicationID: "app", Partitions: 3, ReuseSourceTopics: reuse})
		}
		if err != nil {
			if !errors.Is(err, stream.ErrInvalid) {
				t.Errorf("the refusal is of another kind: %v", err)
			}
			return
		}
		for _, topic := range prediction.Topics {
			if err := stream.CheckTopicName(topic.Name); err != nil || topic.Partitions < 1 {
				t.Errorf("predicted %q with %d partitions: %v", topic.Name, topic.Partitions, err)
			}
		}
		kstreams.Check(prediction, stream.Catalog{}, kstreams.Evidence{})
	})
}
