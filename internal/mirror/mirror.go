// Package mirror copies topics from one broker to another, with their keys,
// headers, timestamps and partitions.
//
// Progress is kept at the destination, as a consumer group's cursors on the
// copies, so it vanishes when they do. Each cursor holds the copy's length, and
// in its metadata the next source offset and a fingerprint of the message
// before it. A run that was cut short has written some messages beyond its
// cursors; the next run finds them by their fingerprints and does not repeat them.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/internal/declare"
)

// A batch is what is published between two savings of progress.
const (
	batchMessages = 20_000
	batchBytes    = 8 << 20
)

// Options say what to copy.
type Options struct {
	// Topics are names or globs.
	Topics []string
	// Stream is where the topics are on Rivulet's side. If it is empty, names
	// resolve as on the wire.
	Stream string
	// Follow goes on copying new messages until the context ends.
	Follow bool
	// Append allows a destination that holds messages from elsewhere.
	Append bool
	// Notify is told of what is created, and of anything surprising.
	Notify func(string)
	// Progress is called after each batch.
	Progress func(done, total int64)
}

// Copied is the outcome for one topic.
type Copied struct {
	From, To string
	Messages int64
}

// topic is one topic's copy in progress.
type topic struct {
	Copied
	group      string
	partitions []*partition
}

type mirror struct {
	Options
	from, to *declare.Target
	topics   []*topic
	bySource map[string]*topic
}

// Run copies what has not been copied yet. It returns what it copied even if it fails.
func Run(ctx context.Context, from, to *declare.Target, o Options) ([]Copied, error) {
	m := mirror{Options: o, from: from, to: to, bySource: map[string]*topic{}}
	if err := m.prepare(ctx); err != nil {
		return nil, err
	}
	err := m.copy(ctx)
	var copied []Copied
	for _, t := range m.topics {
		copied = append(copied, t.Copied)
	}
	return copied, err
}

func (m *mirror) copy(ctx context.Context) error {
	subscription := client.Subscription{UntilEnd: !m.Follow}
	var starts []client.Position
	for _, t := range m.topics {
		subscription.Topics = append(subscription.Topics, t.From)
		for i, p := range t.partitions {
			if p.next > p.source.Start {
				starts = append(starts, client.Position{Topic: t.From, Partition: int32(i), Offset: p.next})
			}
		}
	}
	consumer, err := client.NewConsumer(ctx, m.from.Config, subscription)
	if err != nil {
		return err
	}
	defer consumer.Close()
	if err := consumer.Seek(ctx, starts...); err != nil {
		return err
	}
	producer, err := client.NewProducer(m.to.Config)
	if err != nil {
		return err
	}
	defer producer.Close()

	// An interrupt ends the reading. What has been read is still written and saved.
	finishing := context.WithoutCancel(ctx)
	for {
		batch, readErr := readBatch(ctx, consumer)
		if err := m.publish(finishing, producer, batch); err != nil {
			return err
		}
		finished := errors.Is(readErr, io.EOF)
		if err := m.save(finishing, finished); err != nil {
			return err
		}
		switch {
		case finished, m.Follow && ctx.Err() != nil:
			return nil
		case readErr != nil:
			return readErr
		}
		m.report()
	}
}

func readBatch(ctx context.Context, consumer *client.Consumer) (batch []client.Record, _ error) {
	for size := 0; size < batchBytes && len(batch) < batchMessages && (len(batch) == 0 || consumer.Buffered()); {
		r, err := consumer.Next(ctx)
		if err != nil {
			return batch, err
		}
		batch, size = append(batch, r), size+len(r.Key)+len(r.Value)
	}
	return batch, nil
}

func (m *mirror) publish(ctx context.Context, producer *client.Producer, batch []client.Record) error {
	messages := make([]client.Message, 0, len(batch))
	sources := make([]*client.Record, 0, len(batch))
	for i := range batch {
		r := &batch[i]
		t := m.bySource[r.Topic]
		if int(r.Partition) >= len(t.partitions) {
			return fmt.Errorf("%s has gained partitions: give %s as many, and run mirror again", t.From, t.To)
		}
		if t.partitions[r.Partition].advance(r) {
			messages = append(messages, client.Message{Topic: t.To, Partition: &r.Partition, Key: r.Key, Value: r.Value, Headers: r.Headers, Timestamp: r.Timestamp})
			sources = append(sources, r)
		}
	}
	positions, err := producer.SendAll(ctx, messages...)
	for i, position := range positions {
		if t := m.bySource[sources[i].Topic]; position.Offset >= 0 {
			t.Messages++
			t.partitions[position.Partition].length = position.Offset + 1
		}
	}
	if failed := slices.IndexFunc(positions, func(p client.Position) bool { return p.Offset < 0 }); failed >= 0 {
		return fmt.Errorf("copying %s: %w", sources[failed].Position(), err)
	}
	return err
}

func (m *mirror) report() {
	var done, total int64
	for _, t := range m.topics {
		for _, p := range t.partitions {
			done += max(p.next-p.source.Start, 0)
			total += max(p.next, p.source.End) - p.source.Start
		}
	}
	m.Progress(done, total)
}
