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

func ExampleAdmin() {
	b, err := broker.Start(broker.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()
	admin, err := client.NewAdmin(b.ClientConfig())
	if err != nil {
		log.Fatal(err)
	}
	defer admin.Close()
	ctx := context.Background()

	if err := admin.CreateStream(ctx, "/apps/metrics", stream.Options{DefaultPartitions: new(3)}); err != nil {
		log.Fatal(err)
	}
	if err := admin.CreateTopic(ctx, "/apps/metrics", "cpu", stream.TopicOptions{}); err != nil {
		log.Fatal(err)
	}
	topics, err := admin.Topics(ctx, "/apps/metrics")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(topics[0].Name, topics[0].Partitions)

	err = admin.CreateTopic(ctx, "/apps/metrics", "cpu", stream.TopicOptions{})
	fmt.Println(errors.Is(err, stream.ErrExists))
	// Output:
	// cpu 3
	// true
}
