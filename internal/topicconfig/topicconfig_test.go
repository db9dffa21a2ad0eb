package topicconfig_test

import (
	"errors"
	"math"
	"testing"

	"github.com/rivulet-streams/rivulet/internal/topicconfig"
	"github.com/rivulet-streams/rivulet/stream"
)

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
		config := topicconfig.Inherited(stream.Settings{TTL: c.ttl, Compact: c.compact})
		if config[topicconfig.CleanupPolicy] != c.policy || config[topicconfig.Retention] != c.retention {
			t.Errorf("%+v gave %v", c, config)
		}
	}
}

func TestTopicSettingsAreCleanedOrRefused(t *testing.T) {
	for _, setting := range topicconfig.All() {
		if got, err := topicconfig.Clean(setting.Name, setting.Default); err != nil || got != setting.Default {
			t.Errorf("the default of %s gave %q, %v", setting.Name, got, err)
		}
	}
	for _, c := range [][3]string{{"cleanup.policy", " delete , compact", "delete,compact"}, {"retention.ms", " +5 ", "5"}, {"preallocate", "TRUE", "true"}} {
		if got, err := topicconfig.Clean(c[0], c[1]); err != nil || got != c[2] {
			t.Errorf("%v gave %q, %v", c, got, err)
		}
	}
	for _, c := range [][2]string{
		{"retention", "1"}, {"retention.ms", "2 weeks"}, {"retention.ms", "-2"}, {"max.message.bytes", "2147483648"},
		{"cleanup.policy", "compacted"}, {"min.cleanable.dirty.ratio", "NaN"}, {"message.timestamp.type", "now"}, {"preallocate", "yes"},
	} {
		if got, err := topicconfig.Clean(c[0], c[1]); !errors.Is(err, stream.ErrInvalid) {
			t.Errorf("%v gave %q, %v", c, got, err)
		}
	}
}

func FuzzTopicSetting(f *testing.F) {
	settings := topicconfig.All()
	for i := range settings {
		f.Add(uint8(i), []string{" 1000", "delete, compact", "TRUE", "0.5", "-1"}[i%5])
	}
	f.Fuzz(func(t *testing.T, which uint8, value string) {
		name := settings[int(which)%len(settings)].Name
		if clean, err := topicconfig.Clean(name, value); err == nil {
			if again, err := topicconfig.Clean(name, clean); err != nil || again != clean {
				t.Errorf("%s=%q is stored as %q, which reads as %q, %v", name, value, clean, again, err)
			}
		}
	})
}
