package broker_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/client"
)

func ExampleStart() {
	b, err := broker.Start(broker.Config{Kafka: []broker.Listener{{Addr: "127.0.0.1:0"}}})
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()

	// Any Kafka client can use this address.
	producer, err := client.NewProducer(client.Config{Brokers: []string{b.Status().Kafka}})
	if err != nil {
		log.Fatal(err)
	}
	defer producer.Close()
	fmt.Println(producer.Send(context.Background(), client.Message{Topic: "orders", Value: []byte("tea")}))
	// Output: orders[0]@0 <nil>
}
