package asyncapi

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rivulet-streams/rivulet/internal/topicconfig"
	"github.com/rivulet-streams/rivulet/stream"
)

// The extensions that carry what AsyncAPI has no field for.
const (
	// streamsExtension maps each stream's path to its maprcli attributes.
	streamsExtension = "x-rivulet-streams"
	// streamExtension, in a binding, names the topic's stream.
	streamExtension = "x-rivulet-stream"
	// inheritedExtension, in a binding, lists the settings that only repeat the
	// stream's, for the sake of readers that have no streams.
	inheritedExtension = "x-rivulet-inherited"
)

func (r *reader) readStreams() error {
	if r.ForKafka || r.Stream != "" {
		return nil
	}
	streams, err := r.files.object(r.root.get(streamsExtension), streamsExtension)
	if err != nil {
		return err
	}
	for _, s := range streams.fields {
		attributes, err := r.files.object(s.value, "a stream")
		if err != nil {
			return err
		}
		d := stream.PathDeclaration{Path: s.key.text()}
		for _, f := range attributes.fields {
			if err := setAttribute(&d.Options, f); err != nil {
				return err
			}
		}
		settings, err := stream.Defaults("anyone").With(d.Options)
		if err != nil {
			return s.key.errorf("%v", err)
		}
		r.Streams = append(r.Streams, d)
		r.streamSettings[d.Path] = topicconfig.Inherited(settings)
	}
	return nil
}

// inherited returns the settings that a topic is to go on taking from its stream.
func (r *reader) inherited(binding object) map[string]string {
	fromStream := r.streamSettings[binding.get(streamExtension).text()]
	inherited := map[string]string{}
	for _, name := range binding.get(inheritedExtension).texts() {
		inherited[name] = fromStream[name]
	}
	return inherited
}

func setAttribute(o *stream.Options, f field) (err error) {
	switch name, text := f.key.text(), f.value.text(); name {
	case "ttl":
		o.TTL, err = number[stream.Seconds](text)
	case "autocreate":
		o.AutoCreate, err = boolean(text)
	case "defaultpartitions":
		o.DefaultPartitions, err = number[int](text)
	case "defaulttimestamptype":
		o.DefaultTimestampType = stream.TimestampType(text)
	case "compression":
		o.Compression = stream.Compression(text)
	case "ischangelog":
		o.Changelog, err = boolean(text)
	case "compact":
		o.Compact, err = boolean(text)
	case "mincompactionlag":
		o.MinCompactionLag, err = number[stream.Millis](text)
	case "deleteretention":
		o.DeleteRetention, err = number[stream.Millis](text)
	case "pidexpirysecs":
		o.ProducerIDExpiry, err = number[stream.Seconds](text)
	default:
		if !slices.Contains(stream.AllPermissions(), stream.Permission(name)) {
			return f.key.errorf("a stream has no attribute named %q", name)
		}
		if o.Permissions == nil {
			o.Permissions = stream.Permissions{}
		}
		o.Permissions[stream.Permission(name)] = stream.ACE(text)
	}
	if err != nil {
		return f.key.errorf("%s cannot be %.100q", f.key.text(), f.value.text())
	}
	return nil
}

func number[T ~int | ~int64](text string) (*T, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	return new(T(n)), err
}

func boolean(text string) (*bool, error) {
	b, err := strconv.ParseBool(strings.ToLower(text))
	return &b, err
}
