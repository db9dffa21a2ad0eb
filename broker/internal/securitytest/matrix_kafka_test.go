package securitytest

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"regexp"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/stream"
)

// send goes straight to the broker. The client's own routing would first ask
// for metadata, whose refusal would hide what the request itself is told.
func (c caller) send(request kmsg.Request) (kmsg.Response, error) {
	return c.kafka.SeedBrokers()[0].Request(c.ctx, request)
}

func (c caller) ask(request kmsg.Request) error {
	response, err := c.send(request)
	return cmp.Or(err, firstError(response))
}

var errorCode = regexp.MustCompile(`"ErrorCode":(-?[1-9]\d*)`)

func firstError(response kmsg.Response) error {
	found := errorCode.FindSubmatch(must(json.Marshal(response)))
	if found == nil {
		return nil
	}
	code := int16(must(strconv.Atoi(string(found[1]))))
	if code == kerr.TopicAuthorizationFailed.Code || code == kerr.GroupAuthorizationFailed.Code {
		return stream.ErrDenied
	}
	return kerr.ErrorForCode(code)
}

func kafkaOperations() []operation {
	asks := func(name, allowed string, request func(*scene) kmsg.Request) operation {
		return operation{name, allowed, func(c caller, s *scene) error { return c.ask(request(s)) }}
	}
	lists := func(name string, request func(*scene) kmsg.Request) operation {
		return operation{name, holders, func(c caller, s *scene) error {
			response, err := c.send(request(s))
			return shows(response, err, s.path[1:])
		}}
	}
	topicConfig := kmsg.ConfigResourceTypeTopic
	return []operation{
		asks("Metadata", holders, func(s *scene) kmsg.Request { return metadataOf(s.topic) }),
		asks("Metadata by id", holders, func(s *scene) kmsg.Request {
			return &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{TopicID: s.topicID}}}
		}),
		lists("Metadata of all", func(*scene) kmsg.Request { return &kmsg.MetadataRequest{} }),
		asks("Produce", producers, func(s *scene) kmsg.Request { return produceTo(s.topic, s.topicID) }),
		asks("Fetch", consumers, func(s *scene) kmsg.Request {
			request, partition := kmsg.NewPtrFetchRequest(), kmsg.NewFetchRequestTopicPartition()
			partition.PartitionMaxBytes = 1 << 20
			request.Topics = []kmsg.FetchRequestTopic{{Topic: s.topic, TopicID: s.topicID, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
			return request
		}),
		asks("ListOffsets", holders, func(s *scene) kmsg.Request {
			return &kmsg.ListOffsetsRequest{ReplicaID: -1, Topics: []kmsg.ListOffsetsRequestTopic{{Topic: s.topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{{CurrentLeaderEpoch: -1, Timestamp: -1}}}}}
		}),
		asks("OffsetForLeaderEpoch", holders, func(s *scene) kmsg.Request {
			return &kmsg.OffsetForLeaderEpochRequest{ReplicaID: -1, Topics: []kmsg.OffsetForLeaderEpochRequestTopic{{Topic: s.topic, Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{{CurrentLeaderEpoch: -1}}}}}
		}),
		asks("CreateTopics", topicKeepers, func(s *scene) kmsg.Request {
			return &kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{{Topic: s.path + ":new", NumPartitions: 1, ReplicationFactor: 1}}}
		}),
		asks("CreatePartitions", topicKeepers, func(s *scene) kmsg.Request {
			return &kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: s.topic, Count: 2}}}
		}),
		asks("DeleteTopics", topicKeepers, func(s *scene) kmsg.Request {
			return &kmsg.DeleteTopicsRequest{Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: &s.topic}}}
		}),
		asks("DeleteTopics by id", topicKeepers, func(s *scene) kmsg.Request {
			return &kmsg.DeleteTopicsRequest{Topics: []kmsg.DeleteTopicsRequestTopic{{TopicID: s.topicID}}}
		}),
		asks("DeleteRecords", topicKeepers, func(s *scene) kmsg.Request {
			return &kmsg.DeleteRecordsRequest{Topics: []kmsg.DeleteRecordsRequestTopic{{Topic: s.topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: 1}}}}}
		}),
		asks("DescribeConfigs", holders, func(s *scene) kmsg.Request {
			return &kmsg.DescribeConfigsRequest{Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: topicConfig, ResourceName: s.topic}}}
		}),
		asks("AlterConfigs", topicKeepers, func(s *scene) kmsg.Request {
			return &kmsg.AlterConfigsRequest{Resources: []kmsg.AlterConfigsRequestResource{{ResourceType: topicConfig, ResourceName: s.topic, Configs: []kmsg.AlterConfigsRequestResourceConfig{{Name: "retention.ms", Value: new("9000000")}}}}}
		}),
		asks("IncrementalAlterConfigs", topicKeepers, func(s *scene) kmsg.Request {
			return &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{ResourceType: topicConfig, ResourceName: s.topic, Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: "retention.ms", Value: new("9000000")}}}}}
		}),
		lists("ListConfigResources", func(*scene) kmsg.Request {
			return &kmsg.ListConfigResourcesRequest{ResourceTypes: []int8{int8(topicConfig)}}
		}),
		lists("DescribeLogDirs", func(*scene) kmsg.Request { return &kmsg.DescribeLogDirsRequest{} }),
		asks("DescribeTopicPartitions", holders, func(s *scene) kmsg.Request {
			return &kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: 10, Topics: []kmsg.DescribeTopicPartitionsRequestTopic{{Topic: s.topic}}}
		}),
		asks("DescribeProducers", consumers, func(s *scene) kmsg.Request {
			return &kmsg.DescribeProducersRequest{Topics: []kmsg.DescribeProducersRequestTopic{{Topic: s.topic, Partitions: []int32{0}}}}
		}),
		asks("WriteTxnMarkers", topicKeepers, func(s *scene) kmsg.Request {
			return &kmsg.WriteTxnMarkersRequest{Markers: []kmsg.WriteTxnMarkersRequestMarker{{ProducerID: 1, Topics: []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: s.topic, Partitions: []int32{0}}}}}}
		}),
		{"AddPartitionsToTxn", producers, func(c caller, s *scene) error {
			id, p := c.beginTransactions(s)
			return c.ask(&kmsg.AddPartitionsToTxnRequest{TransactionalID: id, ProducerID: p.ProducerID, ProducerEpoch: p.ProducerEpoch, Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: s.topic, Partitions: []int32{0}}}})
		}},
		{"TxnOffsetCommit", consumers, func(c caller, s *scene) error {
			id, p := c.beginTransactions(s)
			return c.ask(&kmsg.TxnOffsetCommitRequest{TransactionalID: id, ProducerID: p.ProducerID, ProducerEpoch: p.ProducerEpoch, Group: s.group, Generation: -1, Topics: []kmsg.TxnOffsetCommitRequestTopic{{Topic: s.topic, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{{Offset: 1}}}}})
		}},

		asks("OffsetCommit", consumers, func(s *scene) kmsg.Request { return commitIn(s, 1) }),
		asks("OffsetFetch", holders, func(s *scene) kmsg.Request {
			return &kmsg.OffsetFetchRequest{Groups: []kmsg.OffsetFetchRequestGroup{{Group: s.group, MemberEpoch: -1, Topics: []kmsg.OffsetFetchRequestGroupTopic{{Topic: s.topic, TopicID: s.topicID, Partitions: []int32{0}}}}}}
		}),
		asks("OffsetDelete", groupAdmins, func(s *scene) kmsg.Request {
			return &kmsg.OffsetDeleteRequest{Group: s.group, Topics: []kmsg.OffsetDeleteRequestTopic{{Topic: s.topic, Partitions: []kmsg.OffsetDeleteRequestTopicPartition{{}}}}}
		}),
		lists("ListGroups", func(*scene) kmsg.Request { return &kmsg.ListGroupsRequest{} }),
		asks("DeleteGroups", groupAdmins, func(s *scene) kmsg.Request { return &kmsg.DeleteGroupsRequest{Groups: []string{s.group}} }),
		{"JoinGroup", consumers, func(c caller, s *scene) error {
			_, err := c.joinClassic(s)
			return err
		}},
		{"ConsumerGroupHeartbeat", consumers, func(c caller, s *scene) error { return c.ask(joinModern(s, s.group+c.name)) }},
		{"DescribeGroups", holders, func(c caller, s *scene) error {
			joined := must(s.setup.joinClassic(s))
			return c.ask(&kmsg.DescribeGroupsRequest{Groups: []string{joined.group}})
		}},
		{"ConsumerGroupDescribe", holders, func(c caller, s *scene) error {
			id := s.group + c.name
			return cmp.Or(s.setup.ask(joinModern(s, id)), c.ask(&kmsg.ConsumerGroupDescribeRequest{Groups: []string{id}}))
		}},
		// Any holder can learn a member's id by describing its group.
		{"LeaveGroup for another", groupAdmins, func(c caller, s *scene) error {
			joined := must(s.setup.joinClassic(s))
			return c.ask(&kmsg.LeaveGroupRequest{Group: joined.group, Members: []kmsg.LeaveGroupRequestMember{{MemberID: joined.MemberID}}})
		}},
	}
}

func metadataOf(topic string) kmsg.Request {
	return &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}
}

func produceTo(topic string, id [16]byte) kmsg.Request {
	record := kmsg.Record{Value: []byte("hello")}
	record.Length = int32(len(record.AppendTo(nil)) - 1)
	now := time.Now().UnixMilli()
	batch := (&kmsg.RecordBatch{
		Magic: 2, FirstTimestamp: now, MaxTimestamp: now, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, NumRecords: 1, Records: record.AppendTo(nil),
	}).AppendTo(nil)
	binary.BigEndian.PutUint32(batch[8:], uint32(len(batch)-12))
	binary.BigEndian.PutUint32(batch[17:], crc32.Checksum(batch[21:], crc32.MakeTable(crc32.Castagnoli)))
	return &kmsg.ProduceRequest{Acks: -1, Topics: []kmsg.ProduceRequestTopic{{Topic: topic, TopicID: id, Partitions: []kmsg.ProduceRequestTopicPartition{{Records: batch}}}}}
}

func commitIn(s *scene, offset int64) kmsg.Request {
	return &kmsg.OffsetCommitRequest{Group: s.group, Generation: -1, Topics: []kmsg.OffsetCommitRequestTopic{{Topic: s.topic, TopicID: s.topicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: offset}}}}}
}

func (c caller) beginTransactions(s *scene) (string, *kmsg.InitProducerIDResponse) {
	id := s.group + c.name
	return id, must(c.send(&kmsg.InitProducerIDRequest{TransactionalID: &id, TransactionTimeoutMillis: 600_000, ProducerID: -1, ProducerEpoch: -1})).(*kmsg.InitProducerIDResponse)
}

type membership struct {
	group string
	*kmsg.JoinGroupResponse
}

// joinClassic makes the caller the only member of a new group that reads the scene's topic.
func (c caller) joinClassic(s *scene) (membership, error) {
	subscription := kmsg.ConsumerMemberMetadata{Topics: []string{s.topic}}
	request := &kmsg.JoinGroupRequest{
		Group: s.group + rand.Text(), InstanceID: new("only"), SessionTimeoutMillis: 60_000, RebalanceTimeoutMillis: 60_000,
		ProtocolType: "consumer", Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: subscription.AppendTo(nil)}},
	}
	response := must(c.send(request))
	return membership{request.Group, response.(*kmsg.JoinGroupResponse)}, firstError(response)
}

func joinModern(s *scene, group string) kmsg.Request {
	return &kmsg.ConsumerGroupHeartbeatRequest{
		Group: group, MemberID: "only", RebalanceTimeoutMillis: 60_000,
		SubscribedTopicNames: []string{s.topic}, Topics: []kmsg.ConsumerGroupHeartbeatRequestTopic{},
	}
}
