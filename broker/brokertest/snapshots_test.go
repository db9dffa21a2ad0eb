package brokertest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

func inMemoryAndOnDisk(t *testing.T, test func(*testing.T, *brokertest.Broker)) {
	t.Parallel()
	t.Run("memory", func(t *testing.T) { test(t, brokertest.New(t)) })
	t.Run("disk", func(t *testing.T) { test(t, brokertest.New(t, brokertest.OnDisk(t.TempDir()))) })
}

func commit(t *testing.T, b *brokertest.Broker, group, topic string, offset int64) {
	t.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, offset, -1)
	ok(t, kadm.NewClient(eager(b)).CommitAllOffsets(deadline(t), group, offsets))
}

func TestARestoreBringsBackMessagesCursorsSettingsAndTheClock(t *testing.T) {
	inMemoryAndOnDisk(t, func(t *testing.T, b *brokertest.Broker) {
		describe := func() string {
			clock, err := b.Admin().Controls().Clock(t.Context())
			ok(t, err)
			return fmt.Sprint(clock.AheadMillis, b.Values("/s:t"), b.Maprcli("stream info -path /s"), b.Maprcli("stream cursor list -path /s"))
		}
		b.Maprcli("stream create -path /s -ttl 86400")
		b.Advance(time.Hour)
		b.Publish("/s:t", "one", "two")
		commit(t, b, "g", "/s:t", 1)
		b.Save("seeded")
		saved := describe()
		for range 2 {
			b.Publish("/s:t", "three")
			b.Publish("/s:other", "four")
			commit(t, b, "g", "/s:t", 3)
			b.Advance(2 * brokertest.Day)
			b.Maprcli("stream edit -path /s -ttl 5")
			b.AddFault(brokertest.Fault{Outage: true})
			b.Restore("seeded")
			if restored := describe(); restored != saved {
				t.Fatalf("restored\n%s\nbut saved\n%s", restored, saved)
			}
		}
		b.Reset()
		_, err := b.Admin().StreamInfo(t.Context(), "/s")
		refused(t, err, stream.ErrStreamNotFound, "/s")
		b.Publish("plain", "the default stream is back")
		b.Restore("seeded")
		b.Restart()
		holds(t, b, "/s:t", "one", "two")
	})
}

func TestSnapshotsOutliveTheBrokerAndGuardTheDisk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	t.Run("save", func(t *testing.T) {
		b := brokertest.New(t, brokertest.OnDisk(dir))
		b.Save("s")
		b.Publish("t", "one")
		b.Save("s")
		b.Publish("t", "two")
	})
	t.Run("restore", func(t *testing.T) {
		b := brokertest.New(t, brokertest.OnDisk(dir))
		controls := b.Admin().Controls()
		refused(t, controls.Reset(t.Context(), false), stream.ErrUnconfirmed, "--yes")
		refused(t, controls.RestoreSnapshot(t.Context(), "s", false), stream.ErrUnconfirmed, "--yes")
		refused(t, controls.RestoreSnapshot(t.Context(), "typo", true), stream.ErrNotFound, `"typo"`)
		refused(t, controls.DeleteSnapshot(t.Context(), "typo"), stream.ErrNotFound, `"typo"`)
		refused(t, controls.SaveSnapshot(t.Context(), ".."), stream.ErrInvalid, `".."`)
		holds(t, b, "t", "one", "two")
		b.Restore("s")
		ok(t, controls.DeleteSnapshot(t.Context(), "s"))
		if left, err := controls.Snapshots(t.Context()); err != nil || len(left) > 0 {
			t.Fatalf("left %v, %v", left, err)
		}
		b.Publish("t", "three")
	})
	holds(t, brokertest.New(t, brokertest.OnDisk(dir)), "t", "one", "three")
}

func TestASnapshotOfAStoreThatHasOnlyJustOpenedIsWhole(t *testing.T) {
	inMemoryAndOnDisk(t, func(t *testing.T, b *brokertest.Broker) {
		b.Publish("t", "one")
		for range 2 {
			b.Restart()
			b.Save("s")
			b.Restore("s")
		}
		holds(t, b, "t", "one")
	})
}

// rewinds runs a test with a restore to a topic that holds "seed", and with a reset.
func rewinds(t *testing.T, test func(t *testing.T, b *brokertest.Broker, rewind func() (left []string))) {
	t.Parallel()
	t.Run("restore", func(t *testing.T) {
		t.Parallel()
		b := brokertest.New(t)
		test(t, b, func() []string {
			b.Restore("seeded")
			return []string{"seed"}
		})
	})
	t.Run("reset", func(t *testing.T) {
		t.Parallel()
		b := brokertest.New(t)
		test(t, b, func() []string {
			b.Reset()
			return nil
		})
	})
}

func TestProducersCarryOnAfterARewind(t *testing.T) {
	for name, option := range map[string]kgo.Opt{"plain": kgo.DisableIdempotentWrite(), "idempotent": kgo.StopProducerOnDataLossDetected()} {
		t.Run(name, func(t *testing.T) {
			rewinds(t, func(t *testing.T, b *brokertest.Broker, rewind func() []string) {
				kafka := eager(b, option)
				ok(t, send(t, kafka, "t", "seed"))
				b.Save("seeded")
				ok(t, send(t, kafka, "t", "lost"))
				for range 3 {
					left := rewind()
					ok(t, send(t, kafka, "t", "new"))
					holds(t, b, "t", append(left, "new")...)
				}
			})
		})
	}
}

func TestATransactionalProducerCarriesOnAfterARewind(t *testing.T) {
	rewinds(t, func(t *testing.T, b *brokertest.Broker, rewind func() []string) {
		kafka := eager(b, kgo.TransactionalID("writer"))
		write := func(value string) {
			t.Helper()
			ok(t, kafka.BeginTransaction())
			ok(t, send(t, kafka, "t", value))
		}
		end := func(try kgo.TransactionEndTry) error { return kafka.EndTransaction(deadline(t), try) }
		write("seed")
		ok(t, end(kgo.TryCommit))
		write("open when saved")
		b.Save("seeded")
		ok(t, end(kgo.TryCommit))

		left := rewind()
		write("new")
		ok(t, end(kgo.TryCommit))
		holds(t, b, "t", append(left, "new")...)

		write("open when rewound")
		left = rewind()
		if err := end(kgo.TryCommit); err == nil {
			t.Fatal("a transaction was committed without its writes")
		}
		ok(t, end(kgo.TryAbort))
		write("again")
		ok(t, end(kgo.TryCommit))
		holds(t, b, "t", append(left, "again")...)
	})
}

func TestConsumersCarryOnAfterARewind(t *testing.T) {
	for name, options := range map[string][]kgo.Opt{"classic": nil, "modern": {kgo.ServerSideBalancer()}} {
		t.Run(name, func(t *testing.T) {
			rewinds(t, func(t *testing.T, b *brokertest.Broker, rewind func() []string) {
				b.Publish("t", "seed")
				b.Save("seeded")
				b.Publish("t", "lost 1", "lost 2", "lost 3")
				m := join(t, b, "g", "t", options...)
				b.AwaitCommitted("g")
				for range 4 {
					next(t, m.values)
				}
				missing := append(rewind(), "new 1", "new 2", "new 3", "new 4", "new 5")
				b.Publish("t", missing[len(missing)-5:]...)
				for len(missing) > 0 {
					value := next(t, m.values)
					missing = slices.DeleteFunc(missing, func(v string) bool { return v == value })
				}
				b.AwaitMembers("g", 1)
				b.AwaitCommitted("g", "t")
			})
		})
	}
}

func TestATailingConsumerFollowsARewind(t *testing.T) {
	rewinds(t, func(t *testing.T, b *brokertest.Broker, rewind func() []string) {
		b.Publish("t", "seed")
		b.Save("seeded")
		b.Publish("t", "lost")
		consumer := b.Consumer(client.Subscription{Topics: []string{"t"}})
		stock := eager(b, kgo.ConsumeTopics("t"))
		read := func(want ...string) {
			t.Helper()
			var own, theirs []string
			for len(own) < len(want) {
				r, err := consumer.Next(deadline(t))
				ok(t, err)
				own = append(own, string(r.Value))
			}
			for ctx := deadline(t); len(theirs) < len(want) && ctx.Err() == nil; {
				stock.PollFetches(ctx).EachRecord(func(r *kgo.Record) { theirs = append(theirs, string(r.Value)) })
			}
			if !slices.Equal(own, want) || !slices.Equal(theirs, want) {
				t.Fatalf("the client read %q and franz-go %q, want %q", own, theirs, want)
			}
		}
		read("seed", "lost")
		rewind()
		b.Publish("t", "new 1", "new 2", "new 3")
		read("new 1", "new 2", "new 3")
	})
}

func TestNoProducerIDIsHandedOutTwiceDuringRestores(t *testing.T) {
	inMemoryAndOnDisk(t, func(t *testing.T, b *brokertest.Broker) {
		b.Save("empty")
		ctx, stop := context.WithCancel(t.Context())
		var seen sync.Map
		var racers sync.WaitGroup
		for range 3 {
			kafka := eager(b)
			racers.Go(func() {
				for ctx.Err() == nil {
					request := kmsg.NewPtrInitProducerIDRequest()
					response, err := request.RequestWith(t.Context(), kafka)
					if err != nil || response.ErrorCode != 0 {
						t.Errorf("InitProducerID: %v, %v", response, err)
						return
					}
					if _, twice := seen.LoadOrStore(response.ProducerID, true); twice {
						t.Errorf("producer id %d was handed out twice", response.ProducerID)
					}
				}
			})
		}
		for range 5 {
			b.Restore("empty")
			b.Reset()
		}
		stop()
		racers.Wait()
	})
}

func TestForksAreIndependent(t *testing.T) {
	inMemoryAndOnDisk(t, func(t *testing.T, seeded *brokertest.Broker) {
		seeded.Publish("t", "seed")
		first, second := seeded.Fork(t), seeded.Fork(t)
		first.Publish("t", "first")
		seeded.Publish("t", "later")
		holds(t, seeded.Fork(t), "t", "seed", "later")
		seeded.Reset()
		seeded.Publish("t", "anew")
		holds(t, seeded.Fork(t), "t", "anew")
		ok(t, seeded.Close())
		first.Restart()
		holds(t, first, "t", "seed", "first")
		holds(t, second.Fork(t), "t", "seed")
	})
}

// TestMain checks that they leave no goroutine behind.
func TestTwoHundredBrokersRunAtOnce(t *testing.T) {
	seeded := brokertest.New(t)
	seeded.Publish("t", "seed")
	forks := make([]*brokertest.Broker, 200)
	for i := range forks {
		forks[i] = seeded.Fork(t)
	}
	var running sync.WaitGroup
	for i, b := range forks {
		producer, controls := b.Producer(), b.Admin().Controls()
		running.Go(func() {
			_, err := producer.SendAll(t.Context(), client.Message{Topic: "t"})
			err = errors.Join(err, controls.AwaitMessages(t.Context(), "t", 2, 0))
			if third := controls.AwaitMessages(t.Context(), "t", 3, 0); err != nil || third == nil || !strings.Contains(third.Error(), "it has 2") {
				t.Errorf("fork %d: %v, %v", i, err, third)
			}
		})
	}
	running.Wait()
}
