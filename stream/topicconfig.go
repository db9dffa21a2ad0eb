package stream

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The Kafka topic settings that change what the broker does. The others in
// [TopicSettings] are checked and remembered, so production settings load unchanged.
const (
	ConfigCleanupPolicy      = "cleanup.policy"
	ConfigDeleteRetention    = "delete.retention.ms"
	ConfigDirtyRatio         = "min.cleanable.dirty.ratio"
	ConfigMaxCompactionLag   = "max.compaction.lag.ms"
	ConfigSegmentAge         = "segment.ms"
	ConfigMaxMessageBytes    = "max.message.bytes"
	ConfigMinCompactionLag   = "min.compaction.lag.ms"
	ConfigMinInSyncReplicas  = "min.insync.replicas"
	ConfigRetentionBytes     = "retention.bytes"
	ConfigRetention          = "retention.ms"
	ConfigTimestampAfterMax  = "message.timestamp.after.max.ms"
	ConfigTimestampBeforeMax = "message.timestamp.before.max.ms"
	ConfigTimestampType      = "message.timestamp.type"
)

// ConfigApplicationID names the Kafka Streams application that a topic was
// created for. It is Rivulet's own setting.
const ConfigApplicationID = "rivulet.application.id"

// MaxBatchBytes is the largest record batch that any topic accepts.
const MaxBatchBytes = 32 << 20

// SettingType is the type of a [TopicSetting]'s value, numbered as on the Kafka wire.
type SettingType int8

// The types that topic settings have.
const (
	SettingBoolean SettingType = 1
	SettingString  SettingType = 2
	SettingInt     SettingType = 3
	SettingLong    SettingType = 5
	SettingDouble  SettingType = 6
	SettingList    SettingType = 7
)

// TopicSetting describes one Kafka topic setting.
type TopicSetting struct {
	Name string
	Type SettingType
	// Default applies where neither the topic nor its stream gives a value.
	Default string

	least, most int64
	choices     []string
}

// TopicSettings lists the Kafka topic settings that a topic accepts, by name.
func TopicSettings() []TopicSetting { return slices.Clone(topicSettings) }

const unlimited = "9223372036854775807"

var topicSettings = []TopicSetting{
	{Name: ConfigCleanupPolicy, Type: SettingList, Default: "delete", choices: []string{"compact", "delete"}},
	{Name: "compression.gzip.level", Type: SettingInt, Default: "-1", least: -1, most: 9},
	{Name: "compression.lz4.level", Type: SettingInt, Default: "9", least: 1, most: 17},
	{Name: "compression.type", Type: SettingString, Default: "producer", choices: []string{"uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"}},
	{Name: "compression.zstd.level", Type: SettingInt, Default: "3", least: -131072, most: 22},
	{Name: ConfigDeleteRetention, Type: SettingLong, Default: "86400000"},
	{Name: "file.delete.delay.ms", Type: SettingLong, Default: "60000"},
	{Name: "flush.messages", Type: SettingLong, Default: unlimited, least: 1},
	{Name: "flush.ms", Type: SettingLong, Default: unlimited},
	{Name: "follower.replication.throttled.replicas", Type: SettingList},
	{Name: "index.interval.bytes", Type: SettingInt, Default: "4096"},
	{Name: "leader.replication.throttled.replicas", Type: SettingList},
	{Name: "local.retention.bytes", Type: SettingLong, Default: "-2", least: -2},
	{Name: "local.retention.ms", Type: SettingLong, Default: "-2", least: -2},
	{Name: ConfigMaxCompactionLag, Type: SettingLong, Default: unlimited, least: 1},
	{Name: ConfigMaxMessageBytes, Type: SettingInt, Default: strconv.Itoa(MaxBatchBytes)},
	{Name: "message.downconversion.enable", Type: SettingBoolean, Default: "true"},
	{Name: ConfigTimestampAfterMax, Type: SettingLong, Default: unlimited},
	{Name: ConfigTimestampBeforeMax, Type: SettingLong, Default: unlimited},
	{Name: "message.timestamp.difference.max.ms", Type: SettingLong, Default: unlimited},
	{Name: ConfigTimestampType, Type: SettingString, Default: string(CreateTime), choices: []string{string(CreateTime), string(LogAppendTime)}},
	{Name: ConfigDirtyRatio, Type: SettingDouble, Default: "0.5"},
	{Name: ConfigMinCompactionLag, Type: SettingLong, Default: "0"},
	{Name: ConfigMinInSyncReplicas, Type: SettingInt, Default: "1", least: 1},
	{Name: "preallocate", Type: SettingBoolean, Default: "false"},
	{Name: "remote.log.copy.disable", Type: SettingBoolean, Default: "false"},
	{Name: "remote.log.delete.on.disable", Type: SettingBoolean, Default: "false"},
	{Name: "remote.storage.enable", Type: SettingBoolean, Default: "false"},
	{Name: ConfigRetentionBytes, Type: SettingLong, Default: "-1", least: math.MinInt64},
	{Name: ConfigRetention, Type: SettingLong, Default: "604800000", least: -1},
	{Name: "segment.bytes", Type: SettingInt, Default: "1073741824", least: 14},
	{Name: "segment.index.bytes", Type: SettingInt, Default: "10485760", least: 4},
	{Name: "segment.jitter.ms", Type: SettingLong, Default: "0"},
	{Name: ConfigSegmentAge, Type: SettingLong, Default: "604800000", least: 1},
	{Name: "unclean.leader.election.enable", Type: SettingBoolean, Default: "false"},
}

// TopicConfig returns what a topic takes from a stream with these settings, as
// Kafka topic settings. A stream's TTL applies alongside its compaction.
func (s Settings) TopicConfig() map[string]string {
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
		ConfigCleanupPolicy:    policy,
		ConfigRetention:        strconv.FormatInt(int64(retention), 10),
		ConfigMinCompactionLag: strconv.FormatInt(int64(s.MinCompactionLag), 10),
		ConfigDeleteRetention:  strconv.FormatInt(int64(s.DeleteRetention), 10),
		ConfigTimestampType:    string(s.DefaultTimestampType),
	}
}

// CleanTopicSetting checks a Kafka topic setting and returns its value as Kafka
// would report it. Confluent's own settings are accepted as they are.
func CleanTopicSetting(name, value string) (string, error) {
	if name == ConfigApplicationID || strings.HasPrefix(name, "confluent.") {
		return value, nil
	}
	i := slices.IndexFunc(topicSettings, func(s TopicSetting) bool { return s.Name == name })
	if i < 0 {
		return "", Invalidf(FieldConfig, "there is no topic setting named %.100q", name)
	}
	clean, want := topicSettings[i].clean(strings.TrimSpace(value))
	if want != "" {
		return "", Invalidf(FieldConfig, "%s is %.100q; it must be %s", name, value, want)
	}
	return clean, nil
}

// clean returns the value's usual form, or else what a value must be.
func (s TopicSetting) clean(value string) (clean, want string) {
	switch s.Type {
	case SettingBoolean:
		if value = strings.ToLower(value); value != "true" && value != "false" {
			return "", "true or false"
		}
	case SettingInt, SettingLong:
		most := int64(math.MaxInt64)
		if s.Type == SettingInt {
			most = cmp.Or(s.most, math.MaxInt32)
		}
		n, err := strconv.ParseInt(value, 10, 64)
		if err != nil || n < s.least || n > most {
			return "", "a whole number from " + strconv.FormatInt(s.least, 10) + " to " + strconv.FormatInt(most, 10)
		}
		value = strconv.FormatInt(n, 10)
	case SettingDouble:
		if ratio, err := strconv.ParseFloat(value, 64); err != nil || !(ratio >= 0 && ratio <= 1) {
			return "", "a number from 0 to 1"
		}
	case SettingString:
		if !slices.Contains(s.choices, value) {
			return "", "one of " + strings.Join(s.choices, ", ")
		}
	case SettingList:
		if value == "" {
			break
		}
		items := strings.Split(value, ",")
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
			if s.choices != nil && !slices.Contains(s.choices, items[i]) {
				return "", "a list of " + strings.Join(s.choices, " and ")
			}
		}
		value = strings.Join(items, ",")
	}
	return value, ""
}
