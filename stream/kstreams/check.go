package kstreams

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rivulet-streams/rivulet/internal/topicconfig"
	"github.com/rivulet-streams/rivulet/stream"
)

// Problem is a kind of [Finding].
type Problem string

// The problems that [Check] looks for.
const (
	Missing         Problem = "missing"
	WrongPolicy     Problem = "cleanup-policy"
	WrongPartitions Problem = "partitions"
	ShortRetention  Problem = "retention"
	OneReplica      Problem = "one-replica"
	Orphaned        Problem = "orphaned"
)

// Finding is a difference between a prediction and a broker.
type Finding struct {
	Topic   string  `json:"topic"`
	Problem Problem `json:"problem"`
	// Certain is false of what may be harmless, or rests on an assumption.
	Certain bool   `json:"certain"`
	Message string `json:"message"`
}

type findings []Finding

func (f *findings) add(topic string, problem Problem, certain bool, format string, args ...any) {
	*f = append(*f, Finding{topic, problem, certain, fmt.Sprintf(format, args...)})
}

// Check compares a catalog with a prediction. Kafka Streams itself checks only
// partition counts, so the other faults go unnoticed until state is lost.
func Check(p Prediction, c stream.Catalog, e Evidence) []Finding {
	found := findings{}
	stored := c.ByName()
	predicted := map[string]bool{}
	for _, want := range p.Topics {
		name := catalogName(c, want.Name, "")
		predicted[name] = true
		if have, exists := stored[name]; exists {
			found.compare(want, have)
		} else {
			found.add(name, Missing, false, "it does not exist yet; the application creates it if it is allowed to")
		}
	}
	owned := Owned(p, c, e)
	for _, t := range owned.Own {
		if !predicted[t.Name] {
			found.add(t.Name, Orphaned, true, "orphaned: the topology no longer uses it")
		}
	}
	renamed := found.otherIDs(p, c, e)
	for _, t := range owned.Unsure {
		if !renamed[t.Name] {
			found.add(t.Name, Orphaned, false, "orphaned, unless it belongs to an application whose id begins with %q", p.ACLPrefix())
		}
	}
	return found
}

func (f *findings) compare(want Topic, have stream.StoredTopic) {
	if have.Partitions != want.Partitions && (want.PartitionsAssumed || want.PartitionsOpen && have.Partitions > want.Partitions) {
		f.add(have.Name, WrongPartitions, false, "it has %d partitions, not the %d that were assumed", have.Partitions, want.Partitions)
	} else if have.Partitions != want.Partitions {
		f.add(have.Name, WrongPartitions, true, "it has %d partitions but needs %d, so the application will refuse to start", have.Partitions, want.Partitions)
	}

	wanted := stream.StoredTopic{Declaration: want.Declaration}
	policy := fmt.Sprintf("cleanup.policy is %s, not %s", have.Setting(topicconfig.CleanupPolicy), want.Config[topicconfig.CleanupPolicy])
	switch compacts := topicconfig.Cleans(have, "compact"); {
	case compacts && !topicconfig.Cleans(wanted, "compact"):
		f.add(have.Name, WrongPolicy, true, "%s: compaction drops messages that share a key, and each of them counts here", policy)
	case !compacts && topicconfig.Cleans(wanted, "compact"):
		f.add(have.Name, WrongPolicy, true, "%s: the store's state expires, or else the topic grows without end", policy)
	case topicconfig.Cleans(have, "delete") && !topicconfig.Cleans(wanted, "delete") && want.KindAssumed:
		f.add(have.Name, WrongPolicy, false, "%s: that is right only for a window or session store (say so with --store %s=window)", policy, want.Store)
	case topicconfig.Cleans(have, "delete") && !topicconfig.Cleans(wanted, "delete"):
		f.add(have.Name, WrongPolicy, true, "%s: keys that are not updated expire", policy)
	case !topicconfig.Cleans(have, "delete") && topicconfig.Cleans(wanted, "delete"):
		f.add(have.Name, WrongPolicy, true, "%s: old messages are never removed", policy)
	case topicconfig.Cleans(have, "delete"):
		f.compareRetention(want, have)
	}

	if want.Role == Changelog && have.Replicas == 1 && want.Replicas != 1 {
		f.add(have.Name, OneReplica, true, "this changelog has one replica, so losing one broker loses the store's state")
	}
}

func (f *findings) compareRetention(want Topic, have stream.StoredTopic) {
	kept, _ := strconv.ParseInt(have.Setting(topicconfig.Retention), 10, 64)
	needed, _ := strconv.ParseInt(want.Config[topicconfig.Retention], 10, 64)
	switch {
	case kept < 0:
	case want.Role == Repartition:
		f.add(have.Name, ShortRetention, false, "retention.ms is %d, not -1: messages can expire before they are processed", kept)
	case kept < needed:
		f.add(have.Name, ShortRetention, true, "retention.ms is %d, but the store needs %d", kept, needed)
	}
}

// otherIDs finds the predicted topics under the ids of applications that are
// not running, and returns their names.
func (f *findings) otherIDs(p Prediction, c stream.Catalog, e Evidence) map[string]bool {
	endings := map[string]bool{}
	for _, t := range p.Topics {
		_, bare := stream.Split(t.Name)
		endings[bare[len(p.ApplicationID):]] = true
	}
	byID := map[string][]string{}
	for _, t := range c.Topics {
		_, bare := stream.Split(t.Name)
		for i := range len(bare) {
			if i > 0 && endings[bare[i:]] && cmp.Or(statedOwner(t, e), bare[:i]) == bare[:i] {
				byID[bare[:i]] = append(byID[bare[:i]], t.Name)
				break
			}
		}
	}
	reported := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if id == p.ApplicationID || slices.Contains(e.OtherIDs, id) || slices.Contains(e.Groups, Group{id, true}) {
			continue
		}
		for _, name := range byID[id] {
			if _, bare := stream.Split(name); strings.HasPrefix(bare, p.ACLPrefix()) && endings[bare[len(p.ApplicationID):]] {
				continue
			}
			reported[name] = true
			// Two applications often share a store's name, but seldom every name.
			f.add(name, Orphaned, len(byID[id]) >= len(p.Topics),
				"orphaned if the application's id used to be %q; if that is another application, say so with --other-id %[1]s", id)
		}
	}
	return reported
}
