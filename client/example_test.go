package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

// startBroker stands in for a Config such as
// client.Config{Brokers: []string{"localhost:9092"}}.
func startBroker() (client.Config, func() error) {
	b, err := broker.Start(broker.Config{})
	if err != nil {
		log.Fatal(err)
	}
	return b.ClientConfig(), b.Close
}

func ExampleProducer_Send() {
	config, stop := startBroker()
	defer stop() //nolint:errcheck // It keeps nothing.
	ctx := context.Background()

	producer, err := client.NewProducer(config)
	if err != nil {
		log.Fatal(err)
	}
	defer producer.Close()

	position, err := producer.Send(ctx, client.Message{Topic: "orders", Key: []byte("alice"), Value: []byte("tea")})
	fmt.Println(position, err)

	_, err = producer.Send(ctx, client.Message{Topic: "/apps/missing:orders"})
	fmt.Println(errors.Is(err, stream.ErrStreamNotFound))
	// Output:
	// orders[0]@0 <nil>
	// true
}

func ExampleConsumer_Records() {
	config, stop := startBroker()
	defer stop() //nolint:errcheck // It keeps nothing.
	ctx := context.Background()

	producer, err := client.NewProducer(config)
	if err != nil {
		log.Fatal(err)
	}
	for _, order := range []string{"tea", "milk"} {
		if err := producer.Queue(ctx, client.Message{Topic: "orders", Value: []byte(order)}); err != nil {
			log.Fatal(err)
		}
	}
	// Close waits for the queued messages, and reports any that failed.
	if err := producer.Close(); err != nil {
		log.Fatal(err)
	}

	consumer, err := client.NewConsumer(ctx, config, client.Subscription{
		Patterns: []string{"/default:ord.*"},
		Group:    "kitchen",
		UntilEnd: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer consumer.Close()
	for record, err := range consumer.Records(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v %s\n", record.Position(), record.Value)
	}
	if err := consumer.Commit(ctx); err != nil {
		log.Fatal(err)
	}
	// Output:
	// /default:orders[0]@0 tea
	// /default:orders[0]@1 milk
}
