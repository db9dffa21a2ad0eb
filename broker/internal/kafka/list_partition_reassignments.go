package kafka

import "github.com/twmb/franz-go/pkg/kmsg"

// listPartitionReassignments lists none, since with one broker no partition is
// ever on its way to another. Tools ask whenever they describe a topic.
func listPartitionReassignments(*call, *kmsg.ListPartitionReassignmentsRequest, *kmsg.ListPartitionReassignmentsResponse) {
}
