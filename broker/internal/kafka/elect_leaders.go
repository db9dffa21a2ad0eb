package kafka

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
)

// electLeaders finds every partition led by its preferred broker already. Asked
// about all of them, Kafka leaves such partitions out.
func electLeaders(c *call, req *kmsg.ElectLeadersRequest, resp *kmsg.ElectLeadersResponse) {
	names := make([]string, len(req.Topics))
	for i, t := range req.Topics {
		names[i] = t.Topic
	}
	found, err := c.session.LookUp(core.Existing, names...)
	for i, t := range req.Topics {
		topic := kmsg.ElectLeadersResponseTopic{Topic: t.Topic}
		refused := c.refuse(cmp.Or(err, found[i].Err))
		for _, index := range t.Partitions {
			code := kerr.ElectionNotNeeded.Code
			if index < 0 || index >= found[i].Partitions {
				code = kerr.UnknownTopicOrPartition.Code
			}
			topic.Partitions = append(topic.Partitions, kmsg.ElectLeadersResponseTopicPartition{Partition: index, ErrorCode: cmp.Or(refused, code)})
		}
		resp.Topics = append(resp.Topics, topic)
	}
}
