package client_test

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/client"
)

func TestClientsRideOutARestart(t *testing.T) {
	dir := t.TempDir()
	s := newScene(t, brokertest.OnDisk(dir))
	var current atomic.Pointer[brokertest.Broker]
	current.Store(s.Broker)
	config := s.ClientConfig()
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		return current.Load().ClientConfig().Dial(ctx, network, address)
	}
	producer, err := client.NewProducer(config)
	s.ok(err)
	defer producer.Close()
	message := func(value string) client.Message { return client.Message{Topic: "t", Value: []byte(value)} }
	_, err = producer.Send(s.ctx, message("before"))
	s.ok(err)
	var consumers []*client.Consumer
	for _, subscription := range []client.Subscription{reading("t"), member("t")} {
		consumer, err := client.NewConsumer(s.ctx, config, subscription)
		s.ok(err)
		defer consumer.Close()
		s.expect(consumer, "before")
		consumers = append(consumers, consumer)
	}
	s.ok(consumers[1].Commit(s.ctx))

	s.ok(s.Close())
	impatient, cancel := context.WithTimeout(s.ctx, 100*time.Millisecond)
	defer cancel()
	if _, err := producer.Send(impatient, message("given up on")); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	s.ok(producer.Queue(s.ctx, message("during")))

	current.Store(brokertest.New(t, brokertest.OnDisk(dir)))
	s.ok(producer.Flush(s.ctx))
	for _, consumer := range consumers {
		s.expect(consumer, "given up on", "during")
	}
}
