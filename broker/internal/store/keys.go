package store

import "encoding/binary"

// Pebble's keys, with numbers big-endian so that they sort:
//
//	m                                the journal position applied so far
//	t NAME 0 KEY                     a table's record
//	p TOPIC PARTITION a OFFSET       an aborted transaction, by its marker
//	p TOPIC PARTITION b OFFSET       a batch, by its last offset
var appliedKey = []byte{'m'}

const (
	tableSpace     = 't'
	partitionSpace = 'p'

	abortedKind = 'a'
	batchKind   = 'b'

	topicKeySize     = 1 + 8
	partitionKeySize = topicKeySize + 4 + 1
)

// PartitionID identifies a partition's storage. Topic ids are never reused.
type PartitionID struct {
	Topic     uint64
	Partition int32
}

// AppendKey appends the id in a form that can be part of a [Table]'s key.
func (id PartitionID) AppendKey(dst []byte) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, id.Topic), uint32(id.Partition))
}

func (id PartitionID) key(dst []byte, kind byte, offset int64) []byte {
	return binary.BigEndian.AppendUint64(append(id.AppendKey(append(dst, partitionSpace)), kind), uint64(offset))
}

func topicKey(topic uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{partitionSpace}, topic)
}

func parsePartitionKey(key []byte) (id PartitionID, kind byte) {
	return PartitionID{binary.BigEndian.Uint64(key[1:]), int32(binary.BigEndian.Uint32(key[topicKeySize:]))}, key[partitionKeySize-1]
}
