package stream_test

import (
	"errors"
	"math"
	"testing"

	"github.com/rivulet-streams/rivulet/stream"
)

func TestOptionsChangeOnlyWhatTheyName(t *testing.T) {
	defaults := stream.Defaults("ana")
	got, err := defaults.Edit(stream.Options{TTL: new(stream.Seconds(0)), Compression: "ZLIB", Permissions: stream.Permissions{stream.ProducePerm: stream.Public}})
	if err != nil || got.TTL != 0 || got.Compression != stream.CompressionZlib || !got.AutoCreate || got.DefaultPartitions != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
	if got.Permissions[stream.ProducePerm] != stream.Public || got.Permissions[stream.AdminPerm] != "u:ana" || defaults.Permissions[stream.ProducePerm] != "u:ana" {
		t.Errorf("got %v from %v", got.Permissions, defaults.Permissions)
	}
}

func TestBadOptionsBlameTheirField(t *testing.T) {
	for field, options := range map[stream.Field]stream.Options{
		stream.FieldTTL:               {TTL: new(stream.Seconds(-1))},
		stream.FieldDefaultPartitions: {DefaultPartitions: new(4097)},
		stream.FieldCompression:       {Compression: "zip"},
		stream.FieldTimestampType:     {DefaultTimestampType: "now"},
		stream.FieldMinCompactionLag:  {MinCompactionLag: new(stream.Millis(-1))},
		stream.FieldDeleteRetention:   {DeleteRetention: new(stream.Millis(-1))},
		stream.FieldProducerIDExpiry:  {ProducerIDExpiry: new(stream.Seconds(-1))},
		stream.FieldChangelog:         {Changelog: new(true)},
		stream.FieldCopyFrom:          {CopyFrom: "/s"},
		"copyperm":                    {Permissions: stream.Permissions{stream.CopyPerm: "ana"}},
	} {
		_, err := stream.Defaults("ana").Edit(options)
		if refusal, ok := errors.AsType[*stream.Error](err); !ok || refusal.Kind != stream.ErrInvalid || refusal.Field != field {
			t.Errorf("%s: got %#v", field, err)
		}
	}
}

func TestTopicsInheritRetentionAndCompaction(t *testing.T) {
	for _, c := range []struct {
		ttl               stream.Seconds
		compact           bool
		policy, retention string
	}{
		{60, false, "delete", "60000"},
		{0, false, "delete", "-1"},
		{60, true, "compact,delete", "60000"},
		{0, true, "compact", "-1"},
		{math.MaxInt64, false, "delete", "9223372036854775807"},
	} {
		config := stream.Settings{TTL: c.ttl, Compact: c.compact}.TopicConfig()
		if config[stream.ConfigCleanupPolicy] != c.policy || config[stream.ConfigRetention] != c.retention {
			t.Errorf("%+v gave %v", c, config)
		}
	}
}

func TestTopicSettingsAreCleanedOrRefused(t *testing.T) {
	for _, setting := range stream.TopicSettings() {
		if got, err := stream.CleanTopicSetting(setting.Name, setting.Default); err != nil || got != setting.Default {
			t.Errorf("the default of %s gave %q, %v", setting.Name, got, err)
		}
	}
	for _, c := range [][3]string{{"cleanup.policy", " delete , compact", "delete,compact"}, {"retention.ms", " +5 ", "5"}, {"preallocate", "TRUE", "true"}} {
		if got, err := stream.CleanTopicSetting(c[0], c[1]); err != nil || got != c[2] {
			t.Errorf("%v gave %q, %v", c, got, err)
		}
	}
	for _, c := range [][2]string{
		{"retention", "1"}, {"retention.ms", "2 weeks"}, {"retention.ms", "-2"}, {"max.message.bytes", "2147483648"},
		{"cleanup.policy", "compacted"}, {"min.cleanable.dirty.ratio", "NaN"}, {"message.timestamp.type", "now"}, {"preallocate", "yes"},
	} {
		if got, err := stream.CleanTopicSetting(c[0], c[1]); !errors.Is(err, stream.ErrInvalid) {
			t.Errorf("%v gave %q, %v", c, got, err)
		}
	}
}
