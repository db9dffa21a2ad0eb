package limits_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The tests here send little, and ask for much.

const maxEntries = 1 << 18

func TestDecompressionBombs(t *testing.T) {
	tr := startTrial(t, 800)
	var bombs [][]byte
	for _, codec := range []kgo.CompressionCodec{kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		bombs = append(bombs, batchOf(257*mebibyte, codec))
	}
	tr.together(12, func(i int, s socket) error {
		if err := s.produce(bombs[i%len(bombs)]); !errors.Is(err, kerr.MessageTooLarge) {
			return fmt.Errorf("bomb %d gave %w", i, err)
		}
		return nil
	})
}

func TestReadersOfWhatExpands(t *testing.T) {
	tr := startTrial(t, 800)
	s, ordinary := tr.dial(), batchOf(8*mebibyte, kgo.ZstdCompression())
	tr.must(s.produce(batchOf(200*mebibyte, kgo.ZstdCompression())))
	for range 40 {
		tr.must(s.produce(ordinary))
	}
	byTime := frameOf(&kmsg.ListOffsetsRequest{Version: 1, ReplicaID: -1, Topics: []kmsg.ListOffsetsRequestTopic{
		{Topic: topic, Partitions: make([]kmsg.ListOffsetsRequestTopicPartition, 1)},
	}})
	tr.together(12, func(_ int, s socket) error { return s.exchange(byTime, io.Discard) })
	// Version 3 is answered with messages that are not compressed.
	tr.together(12, func(i int, s socket) error {
		offset := int64(i % 2)
		response, err := ask[*kmsg.FetchResponse](s, fetchRequest(3, offset))
		if err != nil {
			return err
		}
		got := response.Topics[0].Partitions[0]
		if size := len(got.RecordBatches); offset == 0 && got.ErrorCode != kerr.MessageTooLarge.Code || offset == 1 && size/mebibyte != 8 {
			return fmt.Errorf("offset %d gave code %d and %d bytes", offset, got.ErrorCode, size)
		}
		return nil
	})
}

// listing returns a request of a flexible version: the fields before its list,
// that many copies of one entry, and the fields after.
func listing(key kmsg.Key, version int16, before string, count int, entry, after string) []byte {
	frame := binary.BigEndian.AppendUint16(make([]byte, 4), uint16(key))
	frame = binary.BigEndian.AppendUint16(frame, uint16(version))
	frame = append(frame, "\x00\x00\x00\x01\x00\x00\x00"+before...)
	frame = binary.AppendUvarint(frame, uint64(count+1))
	frame = append(append(frame, strings.Repeat(entry, count)...), after...)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

func TestFramesFullOfEntries(t *testing.T) {
	const (
		room        = 8*mebibyte - 100
		produceHead = "\x00\x00\x01\x00\x00\x00\x00"
	)
	for name, c := range map[string]struct {
		frame  []byte
		capMiB int
	}{
		"topics":        {listing(kmsg.Produce, 9, produceHead, 33*mebibyte, "\x01\x01\x00", "\x00"), 400},
		"partitions":    {listing(kmsg.Produce, 9, produceHead+"\x02\x02t", 16*mebibyte, "\x00\x00\x00\x00\x00\x00", "\x00\x00"), 400},
		"keys":          {listing(kmsg.FindCoordinator, 4, "\x00", room, "\x01", "\x00"), 100},
		"groups":        {listing(kmsg.OffsetFetch, 8, "", room/3, "\x01\x00\x00", "\x00\x00"), 100},
		"tagged fields": {listing(kmsg.Metadata, 9, "", room/4, "\x01\x01\x00\x00", "\x00\x00\x00\x00"), 100},
	} {
		t.Run(name, func(t *testing.T) {
			tr := startTrial(t, c.capMiB)
			tr.must(tr.dial().hangsUp(c.frame))
			tr.logs(fmt.Sprint("request lists more than ", maxEntries))
		})
	}
}

func TestASubscriptionFullOfTopics(t *testing.T) {
	tr := startTrial(t, 400)
	join := joinRequest(3, "greedy")
	for count, want := range map[int]error{maxEntries: nil, maxEntries + 1: kerr.InvalidRequest, 4*mebibyte - 100: kerr.InvalidRequest} {
		join.Protocols[0].Metadata = (&kmsg.ConsumerMemberMetadata{Topics: make([]string, count)}).AppendTo(nil)
		response, err := ask[*kmsg.JoinGroupResponse](tr.dial(), join)
		tr.must(err)
		tr.hasCode(response.ErrorCode, want)
	}
}

func TestTheLongestListsOnManyConnections(t *testing.T) {
	tr := startTrial(t, 800)
	names := numbered("", maxEntries)
	create := &kmsg.CreateTopicsRequest{Version: 7, ValidateOnly: true}
	for _, name := range names {
		create.Topics = append(create.Topics, kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: 4096, ReplicationFactor: 1})
	}
	frames := [][]byte{
		frameOf(create),
		frameOf(metadataRequest(names)),
		frameOf(produceRequest(make([][]byte, maxEntries-1)...)),
		frameOf(&kmsg.DeleteTopicsRequest{Version: 5, TopicNames: names}),
		frameOf(&kmsg.DescribeGroupsRequest{Version: 6, Groups: names}),
		listing(kmsg.FindCoordinator, 4, "\x00", maxEntries, "\x01", "\x00"),
	}
	tr.together(2*len(frames), func(i int, s socket) error { return s.exchange(frames[i%len(frames)], io.Discard) })
	tr.must(tr.dial().hangsUp(listing(kmsg.FindCoordinator, 4, "\x00", maxEntries+1, "\x01", "\x00")))
	if lines := strings.Count(tr.broker.Output(), "\n"); lines > 1000 {
		t.Errorf("a dozen requests put %d lines in the log", lines)
	}
}

func TestClaimedLengthsGetNoMemory(t *testing.T) {
	tr := startTrial(t, 100)
	for range 200 {
		_, err := tr.dial().Write([]byte("\x06\x40\x00\x00\x00\x00\x00\x09"))
		tr.must(err)
	}
	// The list claims two thousand million entries, and has none.
	empty := listing(kmsg.DeleteGroups, 2, "\xff\xff\xff\xff\x07", 0, "", "")
	tr.together(200, func(_ int, s socket) error { return s.hangsUp(empty) })
	hollow := sealed(kmsg.RecordBatch{Magic: 2, ProducerID: -1, NumRecords: 1<<31 - 1, LastOffsetDelta: 1<<31 - 2})
	tr.gives(tr.dial().produce(hollow), kerr.InvalidRecord)
}

func TestManyWideTopics(t *testing.T) {
	tr := startTrial(t, 800)
	tr.createTopics(4096, numbered("wide-", 200)...)
	frames := [][]byte{frameOf(metadataRequest(nil)), frameOf(&kmsg.DescribeLogDirsRequest{Version: 4})}
	tr.together(40, func(i int, s socket) error { return s.exchange(frames[i%len(frames)], io.Discard) })

	again := metadataRequest(slices.Repeat([]string{"wide-0"}, 10_000))
	response, err := ask[*kmsg.MetadataResponse](tr.dial(), again)
	tr.must(err)
	if len(response.Topics) != 1 {
		t.Errorf("a topic that was named again and again is described %d times", len(response.Topics))
	}
}
