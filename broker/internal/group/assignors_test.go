package group_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/rivulet-streams/rivulet/broker/internal/group"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still choose another seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// readers returns who is reading each partition, and fails if two are.
func (w *world) readers(members []*modernClient) map[group.Partition]*modernClient {
	readers := map[group.Partition]*modernClient{}
	for _, c := range members {
		for name, indexes := range c.reading {
			spelling, _ := w.topics.Resolve(name)
			for _, index := range indexes {
				p := group.Partition{Topic: spelling.Topic, Index: index}
				if readers[p] != nil {
					w.t.Fatalf("%v is read by %s and by %s", p, readers[p].request.MemberID, c.request.MemberID)
				}
				readers[p] = c
			}
		}
	}
	return readers
}

func (c *modernClient) load() (n int) {
	for _, indexes := range c.reading {
		n += len(indexes)
	}
	return n
}

func (c *modernClient) subscribes(topic string) bool {
	return slices.Contains(c.request.Topics, topic) || slices.Contains(c.request.Topics, "/default:"+topic)
}

func TestEveryPartitionHasOneReaderWhateverHappens(t *testing.T) {
	topics := []string{"t", "u", "v"}
	subscriptions := rapid.SliceOfN(rapid.SampledFrom([]string{"t", "u", "v", "/default:t", "/default:u"}), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, group.Config{})
		defer w.Close()
		assignor := rapid.SampledFrom([]string{"uniform", "range"}).Draw(t, "assignor")
		var members []*modernClient
		for step := range 40 {
			action := rapid.IntRange(0, 8).Draw(t, "action")
			if action == 0 || len(members) == 0 {
				c := w.modern(strconv.Itoa(step), subscriptions.Draw(t, "topics")...)
				c.request.Assignor = &assignor
				members = append(members, c.beat())
				continue
			}
			switch i := rapid.IntRange(0, len(members)-1).Draw(t, "member"); action {
			case 1:
				w.want(members[i].tryEpoch(group.LeaveEpoch), nil)
				members = slices.Delete(members, i, i+1)
			case 2:
				members[i].request.Topics = append([]string{}, subscriptions.Draw(t, "topics")...)
			case 3:
				w.topics.set(rapid.SampledFrom(topics).Draw(t, "topic"), rapid.Int32Range(0, 9).Draw(t, "partitions"))
			case 4:
				w.Rebalance("g")
			default:
				members[i].beat()
			}
			w.readers(members)
		}
		converge(members...)
		if len(members) > 0 {
			w.wantGroup(group.Stable, len(members))
		}
		readers := w.readers(members)
		for _, topic := range topics {
			for index := range w.topics.counts[topic] {
				reader := readers[group.Partition{Topic: stream.Topic{Stream: stream.Default, Name: topic}, Index: index}]
				for _, c := range members {
					if c.subscribes(topic) && (reader == nil || !reader.subscribes(topic)) {
						t.Fatalf("no subscriber reads %s[%d]", topic, index)
					}
					if c.subscribes(topic) && assignor == "uniform" && c.load() < reader.load()-1 {
						t.Fatalf("%s[%d] is with a member that has %d, and one with %d could take it", topic, index, reader.load(), c.load())
					}
				}
			}
		}
	})
}

func TestUniformAssignorMovesOnlyWhatANewcomerGets(t *testing.T) {
	simulate(t, func(w *world) {
		w.topics.set("u", 19)
		members := []*modernClient{w.modern("0", "t", "u").beat()}
		for len(members) < 9 {
			before := w.readers(members)
			newcomer := w.modern(strconv.Itoa(len(members)), "t", "u")
			members = append(members, newcomer)
			converge(members...)
			moved := w.readers(members)
			maps.DeleteFunc(moved, func(p group.Partition, c *modernClient) bool { return before[p] == c })
			w.equal([]int{len(moved), newcomer.load()}, []int{23 / len(members), 23 / len(members)})
		}
	})
}

// BenchmarkModernJoin times one member's arrival and departure, each with a new target.
func BenchmarkModernJoin(b *testing.B) {
	for _, size := range []struct{ members, topics, partitions int }{{3, 1, 8}, {100, 10, 100}, {1000, 10, 1000}, {10, 5000, 2}} {
		b.Run(fmt.Sprintf("%+v", size), func(b *testing.B) {
			w := newWorld(b, group.Config{})
			defer w.Close()
			var topics []string
			for i := range size.topics {
				topics = append(topics, strconv.Itoa(i))
				w.topics.set(topics[i], int32(size.partitions))
			}
			var last *modernClient
			for i := range size.members {
				last = w.modern(strconv.Itoa(i), topics...).beat()
			}
			for b.Loop() {
				w.want(w.modern("visitor", topics...).beat().tryEpoch(group.LeaveEpoch), nil)
				last.beat()
			}
		})
	}
}
