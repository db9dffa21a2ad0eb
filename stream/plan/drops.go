package plan

import (
	"fmt"
	"math"
	"strconv"

	"github.com/rivulet-streams/rivulet/internal/topicconfig"
	"github.com/rivulet-streams/rivulet/stream"
)

// drops says how a change of settings would lose a topic's messages, at once
// or sooner than was promised when they were published.
func drops(before, after stream.StoredTopic) []string {
	if before.Messages == 0 {
		return nil
	}
	var ways []string
	// A limit counts only while the policy that enforces it is on.
	check := func(policy, setting, loss string) {
		if topicconfig.Cleans(after, policy) && limit(after, policy, setting) < limit(before, policy, setting) {
			ways = append(ways, fmt.Sprintf(loss, after.Setting(setting)))
		}
	}
	check("delete", topicconfig.Retention, "messages older than %s ms will be dropped")
	check("delete", topicconfig.RetentionBytes, "a partition's oldest messages beyond %s bytes will be dropped")
	if topicconfig.Cleans(after, "compact") && !topicconfig.Cleans(before, "compact") {
		return append(ways, "compaction will drop all but the newest message of each key")
	}
	check("compact", topicconfig.MinCompactionLag, "superseded messages will be dropped after %s ms")
	check("compact", topicconfig.DeleteRetention, "tombstones will be dropped after %s ms")
	return ways
}

func limit(t stream.StoredTopic, policy, setting string) int64 {
	n, err := strconv.ParseInt(t.Setting(setting), 10, 64)
	if err != nil || n < 0 || !topicconfig.Cleans(t, policy) {
		return math.MaxInt64
	}
	return n
}
