package topicconfig

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rivulet-streams/rivulet/stream"
)

// Inherited returns what a topic takes from a stream with these settings, as
// Kafka topic settings. A stream's TTL applies alongside its compaction.
func Inherited(s stream.Settings) map[string]string {
	policy, retention := "delete", s.TTL.Millis()
	if s.TTL == 0 {
		retention = -1
	}
	if s.Compact {
		if policy = "compact,delete"; s.TTL == 0 {
			policy = "compact"
		}
	}
	return map[string]string{
		CleanupPolicy:    policy,
		Retention:        strconv.FormatInt(int64(retention), 10),
		MinCompactionLag: strconv.FormatInt(int64(s.MinCompactionLag), 10),
		DeleteRetention:  strconv.FormatInt(int64(s.DeleteRetention), 10),
		TimestampType:    string(s.DefaultTimestampType),
	}
}

// Portable returns the settings that make a topic elsewhere keep messages as t
// does: its own, and those of the inherited ones that are not Kafka's defaults.
func Portable(t stream.StoredTopic) map[string]string {
	keeping := []string{CleanupPolicy, Retention, RetentionBytes, MinCompactionLag, DeleteRetention, TimestampType}
	portable := map[string]string{}
	for _, s := range settings {
		if value, ok := t.Inherited[s.Name]; ok && value != s.Default && slices.Contains(keeping, s.Name) {
			portable[s.Name] = value
		}
	}
	maps.Copy(portable, t.Config)
	return portable
}

// Cleans reports whether t's cleanup policy includes "compact" or "delete".
func Cleans(t stream.StoredTopic, policy string) bool {
	return slices.Contains(strings.Split(t.Setting(CleanupPolicy), ","), policy)
}
