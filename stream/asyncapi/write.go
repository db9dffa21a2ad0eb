package asyncapi

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rivulet-streams/rivulet/internal/topicconfig"
	"github.com/rivulet-streams/rivulet/stream"
)

type writtenDocument struct {
	AsyncAPI string                         `yaml:"asyncapi"`
	Info     map[string]string              `yaml:"info"`
	Channels map[string]writtenChannel      `yaml:"channels"`
	Streams  map[stream.Path]map[string]any `yaml:"x-rivulet-streams,omitempty"`
}

type writtenChannel struct {
	Address  string                    `yaml:"address"`
	Bindings map[string]writtenBinding `yaml:"bindings"`
}

type writtenBinding struct {
	Partitions int            `yaml:"partitions,omitempty"`
	Replicas   int            `yaml:"replicas,omitempty"`
	Config     map[string]any `yaml:"topicConfiguration,omitempty"`
	Version    string         `yaml:"bindingVersion"`
	Stream     string         `yaml:"x-rivulet-stream,omitempty"`
	Inherited  []string       `yaml:"x-rivulet-inherited,omitempty,flow"`
}

// Write prints a catalog as an AsyncAPI 3.0 document in YAML. Applied to
// Rivulet, the document makes the same catalog again. Applied to Kafka, it
// makes topics that behave as these do under their streams' settings.
func Write(w io.Writer, c stream.Catalog) error {
	document := writtenDocument{
		AsyncAPI: "3.0.0",
		Info:     map[string]string{"title": "Topics", "version": "1.0.0"},
		Channels: map[string]writtenChannel{},
		Streams:  map[stream.Path]map[string]any{},
	}
	for path, s := range c.Streams {
		document.Streams[path] = s.Attributes()
	}
	namesakes := map[string]int{}
	for _, t := range c.Topics {
		_, name := stream.Split(t.Name)
		id := name
		for _, taken := document.Channels[id]; taken; _, taken = document.Channels[id] {
			namesakes[name]++
			id = name + "-" + strconv.Itoa(namesakes[name]+1)
		}
		document.Channels[id] = writtenChannel{name, map[string]writtenBinding{"kafka": bindingOf(t)}}
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return encoder.Close()
}

func bindingOf(t stream.StoredTopic) writtenBinding {
	b := writtenBinding{Partitions: t.Partitions, Replicas: t.Replicas, Config: map[string]any{}, Version: "0.5.0"}
	b.Stream, _ = stream.Split(t.Name)
	carried := topicconfig.Portable(t)
	for _, name := range slices.Sorted(maps.Keys(carried)) {
		b.Config[name] = typed(name, carried[name])
		if _, own := t.Config[name]; !own {
			b.Inherited = append(b.Inherited, name)
		}
	}
	return b
}

// typed gives a setting the type that the binding's schema asks for.
func typed(name, text string) any {
	if name == topicconfig.CleanupPolicy {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
		return n
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}
