package kafka

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
)

// A named Metadata request that allows auto-creation is shown provisional
// partitions. That is not enough for some clients; all that is done for a
// particular one is in this file.

const (
	// promiseLasts covers kafka-go's refresh of all topics, which takes up to 6 s.
	promiseLasts = 10 * time.Second
	// librdkafka may ask for Metadata on another connection than it used for its group.
	consumerHintLasts = time.Second
	allowancesKept    = 4096
)

type allowances struct {
	// promised holds provisional topics, by the name under which they are listed.
	promised recent
	// consumers holds the client ids of librdkafka consumers.
	consumers recent
}

type connAllowances struct {
	askedForGroup bool
}

// recent is a bounded set whose members lapse.
type recent struct {
	mu    sync.Mutex
	until map[string]time.Time
}

func (r *recent) add(key string, lasts time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.until == nil || len(r.until) >= allowancesKept {
		r.until = map[string]time.Time{}
	}
	r.until[key] = time.Now().Add(lasts)
}

func (r *recent) has(key string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Now().Before(r.until[key])
}

func (r *recent) members() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(r.until, func(_ string, until time.Time) bool { return !now.Before(until) })
	return slices.Sorted(maps.Keys(r.until))
}

func (c *call) showsProvisional(req *kmsg.MetadataRequest) bool {
	return req.Version < 4 || req.AllowAutoTopicCreation || c.isLibrdkafkaConsumer()
}

// kafka-go's Writer names a topic once, with no client id, and then waits for it
// to appear in the list of all topics, on any of its connections.

func (c *call) noteShown(topics []core.Topic) {
	for _, t := range topics {
		if t.Provisional && c.session.ClientID == "" {
			c.server.allowances.promised.add(t.Name, promiseLasts)
		}
	}
}

func (c *call) withPromisedTopics(listed []core.Topic) []core.Topic {
	if c.session.ClientID != "" {
		return listed
	}
	promised, _ := c.session.LookUp(core.Readable, c.server.allowances.promised.members()...)
	return append(listed, slices.DeleteFunc(promised, func(t core.Topic) bool { return !t.Provisional })...)
}

// librdkafka's consumers never allow auto-creation. Told that a topic is unknown,
// kcat exits, and others join too late for the first message. They give
// themselves away by asking for their group's coordinator first.

func (c *call) noteForAllowances() {
	find, isFind := c.request.(*kmsg.FindCoordinatorRequest)
	if (isFind && find.CoordinatorType == 0 || c.api.key == kmsg.JoinGroup) && c.usesLibrdkafka() {
		c.allowed.askedForGroup = true
		c.server.allowances.consumers.add(c.session.ClientID, consumerHintLasts)
	}
}

func (c *call) isLibrdkafkaConsumer() bool {
	return c.usesLibrdkafka() && (c.allowed.askedForGroup || c.server.allowances.consumers.has(c.session.ClientID))
}

func (c *call) usesLibrdkafka() bool {
	return c.software == "librdkafka" || strings.HasPrefix(c.software, "confluent-kafka")
}

// observeFetched is called, under the core's lock, for each topic that a fetch
// looks at. An error becomes the answer for that topic's partitions.
func (c *call) observeFetched(string, core.Provisionality) error { return nil }
