package plan_test

import (
	"fmt"

	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/stream/plan"
)

func ExampleMake() {
	// A catalog with no Resolver is that of a Kafka cluster.
	have := stream.Catalog{Topics: []stream.StoredTopic{{
		Declaration: stream.Declaration{Name: "orders", Partitions: 3, Replicas: 3},
		Inherited:   map[string]string{"cleanup.policy": "delete", "retention.ms": "604800000"},
		Messages:    1000,
	}}}
	p := plan.Make(have, plan.Request{Topics: []plan.Topic{
		{Declaration: stream.Declaration{Name: "orders", Config: map[string]string{"retention.ms": "60000"}}},
		{Declaration: stream.Declaration{Name: "refunds", Replicas: 1, Config: map[string]string{"min.insync.replicas": "2"}}},
	}})
	fmt.Println(p.Topics[0].Action, p.Topics[0].Drops)
	fmt.Println(p.Refusals())
	// Output:
	// update [messages older than 60000 ms will be dropped]
	// [refunds: min.insync.replicas is 2 but replicas is 1, so no write with acks=all could succeed]
}
