package soak_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

const (
	events = "/soak:events"
	ledger = "/soak:ledger"
	// table is compacted, and has no TTL.
	table = "table"
)

// job is one kind of work, done in numbered rounds.
type job struct {
	name  string
	every time.Duration
	round func(n int) error
}

type workload struct {
	ctx    context.Context
	broker *servers.Rivulet
	// The clients that last for the whole run.
	producer, transactor, member *kgo.Client
	admin                        *kadm.Client
}

// startWork does one round of every job, and keeps them going until stop is called.
func startWork(ctx context.Context, t *testing.T, broker *servers.Rivulet) (stop func()) {
	w := &workload{ctx: ctx, broker: broker}
	lasting := func(options ...kgo.Opt) *kgo.Client {
		client, err := w.connect(options...)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(client.Close)
		return client
	}
	w.producer = lasting()
	w.admin = kadm.NewClient(w.producer)
	_, eventsErr := w.admin.CreateTopic(ctx, 4, 1, nil, events)
	_, ledgerErr := w.admin.CreateTopic(ctx, 4, 1, nil, ledger)
	_, tableErr := w.admin.CreateTopic(ctx, 2, 1, map[string]*string{
		"cleanup.policy": new("compact"), "max.compaction.lag.ms": new("2000"), "delete.retention.ms": new("2000"),
	}, table)
	if err := errors.Join(eventsErr, ledgerErr, tableErr); err != nil {
		t.Fatal(err)
	}
	w.transactor = lasting(kgo.TransactionalID("soak"))
	w.member = lasting(kgo.ConsumerGroup("steady"), kgo.ConsumeTopics(events, ledger, table), kgo.FetchIsolationLevel(kgo.ReadCommitted()))

	var running sync.WaitGroup
	stopped := make(chan struct{})
	for _, j := range []job{
		{"publish 100 kB", 100 * time.Millisecond, w.publish},
		{"update 20 keys", 100 * time.Millisecond, w.update},
		{"transact", 200 * time.Millisecond, w.transact},
		{"consume and commit", 100 * time.Millisecond, w.consume},
		{"use a new topic, producer and group", 500 * time.Millisecond, w.visit},
		{"ask over HTTP", 200 * time.Millisecond, w.browse},
	} {
		if err := j.round(0); err != nil {
			t.Errorf("%s: %v", j.name, err)
			break
		}
		running.Go(func() { j.repeat(t, stopped) })
	}
	return func() {
		close(stopped)
		// This wakes a member that is waiting for more.
		if err := w.publish(0); err != nil {
			t.Error(err)
		}
		running.Wait()
	}
}

func (j job) repeat(t *testing.T, stopped <-chan struct{}) {
	ticks := time.Tick(j.every)
	for n := 1; ; n++ {
		<-ticks
		select {
		case <-stopped:
			t.Logf("%d times: %s", n, j.name)
			return
		default:
		}
		if err := j.round(n); err != nil {
			t.Errorf("%s, round %d: %v", j.name, n, err)
			return
		}
	}
}

func (w *workload) connect(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(w.broker.Addr), kgo.ProducerBatchCompression(kgo.NoCompression()))...)
}

func records(topic string, count, size int) []*kgo.Record {
	made := make([]*kgo.Record, count)
	for i := range made {
		made[i] = &kgo.Record{Topic: topic, Key: []byte(strconv.Itoa(i)), Value: make([]byte, size)}
	}
	return made
}

func (w *workload) publish(int) error {
	return w.producer.ProduceSync(w.ctx, records(events, 100, 1000)...).FirstErr()
}

// update rewrites some keys, adds one, and deletes the one that it added last time.
func (w *workload) update(n int) error {
	changes := records(table, 20, 500)
	changes[0].Key = fmt.Append(nil, "passing-", n+1)
	changes[1].Key, changes[1].Value = fmt.Append(nil, "passing-", n), nil
	return w.producer.ProduceSync(w.ctx, changes...).FirstErr()
}

func (w *workload) transact(n int) error {
	if err := w.transactor.BeginTransaction(); err != nil {
		return err
	}
	if err := w.transactor.ProduceSync(w.ctx, records(ledger, 8, 200)...).FirstErr(); err != nil {
		return err
	}
	return w.transactor.EndTransaction(w.ctx, n%3 != 0)
}

func (w *workload) consume(int) error {
	return errors.Join(w.member.PollFetches(w.ctx).Err(), w.member.CommitUncommittedOffsets(w.ctx))
}

// visit is a short-lived application, which uses no name twice.
func (w *workload) visit(n int) error {
	topic, group := fmt.Sprint("/soak:visit-", n), fmt.Sprint("visitor-", n)
	if _, err := w.admin.CreateTopic(w.ctx, 2, 1, nil, topic); err != nil {
		return err
	}
	visitor, err := w.connect(kgo.ClientID(group), kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.FetchMaxWait(100*time.Millisecond))
	if err != nil {
		return err
	}
	err = errors.Join(
		visitor.ProduceSync(w.ctx, append(records(topic, 10, 100), records(events, 4, 100)...)...).FirstErr(),
		visitor.PollFetches(w.ctx).Err(),
		visitor.CommitUncommittedOffsets(w.ctx),
	)
	visitor.Close()
	_, deleteErr := w.admin.DeleteTopic(w.ctx, topic)
	return errors.Join(err, deleteErr)
}

func (w *workload) browse(int) error {
	request, err := http.NewRequestWithContext(w.ctx, http.MethodGet, w.broker.URL+"/rest/stream/topic/list?path=/soak", nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && !bytes.Contains(body, []byte(`"events"`)) {
		return fmt.Errorf("the topic list lacks events: %s", body)
	}
	return err
}
