package kafka

import "github.com/twmb/franz-go/pkg/kmsg"

func describeProducers(c *call, req *kmsg.DescribeProducersRequest, resp *kmsg.DescribeProducersResponse) {
	for _, t := range req.Topics {
		topic := kmsg.DescribeProducersResponseTopic{Topic: t.Topic}
		for _, index := range distinct(t.Partitions) {
			out := kmsg.DescribeProducersResponseTopicPartition{Partition: index}
			producers, err := c.session.Producers(t.Topic, index)
			out.ErrorCode, out.ErrorMessage = c.explain(err)
			for _, p := range producers {
				out.ActiveProducers = append(out.ActiveProducers, kmsg.DescribeProducersResponseTopicPartitionActiveProducer{
					ProducerID: p.ID, ProducerEpoch: int32(p.Epoch), LastSequence: p.LastSequence,
					LastTimestamp: p.LastTimestamp, CurrentTxnStartOffset: p.TransactionOffset,
				})
			}
			topic.Partitions = append(topic.Partitions, out)
		}
		resp.Topics = append(resp.Topics, topic)
	}
}
