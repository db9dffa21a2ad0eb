package group

import (
	"slices"

	"github.com/rivulet-streams/rivulet/stream"
)

// keepOneSpelling edits a leader's assignments so that no partition is read
// twice. The leader takes two spellings of a topic for two topics and deals out
// both, so all but one are struck out. A group that uses one spelling gets the
// leader's bytes untouched.
func (g *classic) keepOneSpelling() {
	members := g.byArrival()
	held := g.reviewSubscriptions(members)
	assigned := map[Partition]bool{}
	for _, m := range members {
		assignment, _ := readAssignment(m.assignment)
		dealt := m.slotsIn(assignment)
		var struck slot
		kept := slices.DeleteFunc(dealt, func(s slot) bool {
			if _, chosen := g.spellings[s.Topic]; !chosen {
				g.spellings[s.Topic] = s.Name
			}
			if s.Name != g.spellings[s.Topic] {
				struck = s
				return true
			}
			// Whoever holds it under a losing name now gives it up and joins
			// again, so the next generation can assign it.
			name, isHeld := held[s.partition()]
			return isHeld && name != s.Name
		})
		for _, s := range kept {
			assigned[s.partition()] = true
		}
		if len(kept) < len(dealt) {
			m.assignment = m.encodeAssignment(shares(kept), assignment.UserData)
		}
		if struck.Name != "" {
			g.coordinator.config.Logger.Warn("a group spells one topic in two ways, and only one is assigned; use the same name in every member",
				"group", g.id, "client", m.client.ID, "ignored", struck.Name, "assigned", g.spellings[struck.Topic])
		}
	}
	for p := range held {
		if !assigned[p] && p.Index < members[0].client.Catalog.Partitions(p.Topic) {
			g.handingOver = true
			return
		}
	}
}

// reviewSubscriptions keeps the chosen spellings that are still subscribed to,
// so that partitions do not change hands for nothing. It returns the partitions
// of subscribed topics that cooperative members are still reading, with the
// name that each is read under.
func (g *classic) reviewSubscriptions(members []*member) map[Partition]string {
	inUse := map[stream.Topic]string{}
	subscribed := map[stream.Topic]bool{}
	var owned []slot
	for _, m := range members {
		subscription, _ := readSubscription(m.metadata(g.protocol))
		for _, name := range subscription.Topics {
			if s, err := m.client.Catalog.Resolve(name); err == nil {
				subscribed[s.Topic] = true
				if g.spellings[s.Topic] == name {
					inUse[s.Topic] = name
				}
			}
		}
		for _, t := range subscription.OwnedPartitions {
			owned = append(owned, resolveSlots(m.client.Catalog, t.Topic, t.Partitions)...)
		}
	}
	g.spellings = inUse
	held := map[Partition]string{}
	for _, s := range owned {
		if subscribed[s.Topic] {
			held[s.partition()] = s.Name
		}
	}
	return held
}
