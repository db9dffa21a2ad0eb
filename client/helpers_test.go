package client_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A scene is a broker with the stream /s, whose topics have three partitions.
type scene struct {
	*testing.T
	*brokertest.Broker
	ctx context.Context
}

// inMemoryAndOnDisk holds both kinds of storage to the same behaviour.
func inMemoryAndOnDisk(t *testing.T, test func(scene)) {
	t.Parallel()
	t.Run("memory", func(t *testing.T) { test(newScene(t)) })
	t.Run("disk", func(t *testing.T) { test(newScene(t, brokertest.OnDisk(t.TempDir()))) })
}

func newScene(t *testing.T, options ...brokertest.Option) scene {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	b := brokertest.New(t, options...)
	b.CreateStream("/s", stream.Options{DefaultPartitions: new(3)})
	return scene{t, b, ctx}
}

func (s scene) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s scene) refused(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got the error %v, want %q", err, want)
	}
}

func (s scene) send(message client.Message) client.Position {
	s.Helper()
	position, err := s.Producer().Send(s.ctx, message)
	s.ok(err)
	return position
}

// sendTo publishes values to one partition.
func (s scene) sendTo(topic string, partition int32, values ...string) {
	s.Helper()
	for _, value := range values {
		s.send(client.Message{Topic: topic, Partition: &partition, Value: []byte(value)})
	}
}

func (s scene) next(consumer *client.Consumer) client.Record {
	s.Helper()
	record, err := consumer.Next(s.ctx)
	s.ok(err)
	return record
}

// expect reads the next records, which must have these values.
func (s scene) expect(consumer *client.Consumer, values ...string) {
	s.Helper()
	for _, want := range values {
		if got := s.next(consumer); string(got.Value) != want {
			s.Fatalf("read %q at %v, want %q", got.Value, got.Position(), want)
		}
	}
}

// rest reads the values that a consumer with UntilEnd has left.
func (s scene) rest(consumer *client.Consumer) []string {
	s.Helper()
	var values []string
	for record, err := range consumer.Records(s.ctx) {
		s.ok(err)
		values = append(values, string(record.Value))
	}
	return values
}

func (s scene) same(got []string, want ...string) {
	s.Helper()
	if !slices.Equal(got, want) {
		s.Fatalf("got %q, want %q", got, want)
	}
}

func (s scene) topics(path string) []stream.TopicInfo {
	s.Helper()
	topics, err := s.Admin().Topics(s.ctx, path)
	s.ok(err)
	return topics
}
