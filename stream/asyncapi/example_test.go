package asyncapi_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/rivulet-streams/rivulet/stream/asyncapi"
)

func ExampleRead() {
	const text = `asyncapi: 3.0.0
channels:
  orders:
    address: '{env}.orders'
    bindings:
      kafka: {partitions: 9, topicConfiguration: {cleanup.policy: [compact]}}
  replies:
    address: null
`
	options := asyncapi.Options{Stream: "/shop", Params: map[string]string{"env": "dev"}}
	document, err := asyncapi.Read(strings.NewReader(text), "shop.yaml", options)
	if err != nil {
		log.Fatal(err)
	}
	for _, topic := range document.Topics {
		fmt.Println(topic.Name, topic.Partitions, topic.Config)
	}
	for _, note := range document.Notes {
		fmt.Println(note)
	}
	// Output:
	// /shop:dev.orders 9 map[cleanup.policy:compact]
	// shop.yaml:7: skipped channel "replies": it has no address, so its topic's name is unknown
}
