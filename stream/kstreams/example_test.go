package kstreams_test

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/rivulet-streams/rivulet/stream/kstreams"
)

func ExamplePredict() {
	topology, err := kstreams.Parse(strings.NewReader("hourly!\nprofiles\n"), "stores.txt")
	if err != nil {
		log.Fatal(err)
	}
	prediction, err := kstreams.Predict(topology, kstreams.Options{
		ApplicationID: "bank",
		Partitions:    9,
		Stores:        map[string]kstreams.Store{"hourly": {Kind: kstreams.Window, Retention: time.Hour}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, topic := range prediction.Topics {
		fmt.Println(topic.Name, topic.Partitions, topic.Config["cleanup.policy"])
	}
	// Output:
	// bank-hourly-changelog 9 compact,delete
	// bank-hourly-repartition 9 delete
	// bank-profiles-changelog 9 compact
}
