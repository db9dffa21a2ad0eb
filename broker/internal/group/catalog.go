package group

import (
	"cmp"
	"slices"

	"github.com/rivulet-streams/rivulet/stream"
)

// Client says who sent a request.
type Client struct {
	ID, Host string
	// User is the caller. The catalogs of one user must agree.
	User    string
	Catalog Catalog
}

// Catalog shows the topics as one member sees them. It is kept for as long as
// the member stays.
type Catalog interface {
	// Revision changes whenever a stream or topic does.
	Revision() uint64
	// Resolve returns the topic that a name stands for, even if it does not exist.
	Resolve(name string) (stream.Topic, error)
	// Partitions counts a topic's partitions, provisional ones too. It is 0 for
	// a topic that is missing or that the member may not read.
	Partitions(topic stream.Topic) int32
	// Names lists each topic once.
	Names() []string
}

// Partition is one partition of a topic, however that was spelled.
type Partition struct {
	Topic stream.Topic
	Index int32
}

// Share is the part of one topic that a member reads.
type Share struct {
	Topic stream.Topic
	// Name is the topic as the member spells it.
	Name       string
	Partitions []int32
}

// slot is a partition under one member's spelling. To a client two spellings
// are two topics, so it must give up one slot before it gets the other.
type slot struct {
	Partition
	name string
}

// shares gathers slots by topic, in order.
func shares(slots []slot) []Share {
	slices.SortFunc(slots, func(a, b slot) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.Index, b.Index))
	})
	gathered := []Share{}
	for i, s := range slots {
		if i == 0 || s.name != slots[i-1].name {
			gathered = append(gathered, Share{Topic: s.Topic, Name: s.name})
		}
		last := &gathered[len(gathered)-1]
		last.Partitions = append(last.Partitions, s.Index)
	}
	return gathered
}

// resolveSlots returns the slots of one named topic, or none if the name is illegal.
func resolveSlots(catalog Catalog, name string, indexes []int32) []slot {
	topic, err := catalog.Resolve(name)
	if err != nil {
		return nil
	}
	slots := make([]slot, len(indexes))
	for i, index := range indexes {
		slots[i] = slot{Partition{topic, index}, name}
	}
	return slots
}

func compareTopics(a, b stream.Topic) int {
	return cmp.Or(cmp.Compare(a.Stream, b.Stream), cmp.Compare(a.Name, b.Name))
}
