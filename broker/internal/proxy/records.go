package proxy

import (
	"cmp"
	"slices"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/core"
)

const (
	// An answer holds at most this much of keys and values, unless its one message is larger.
	maxAnswerBytes   = 8 << 20
	maxAnswerRecords = 10_000
	// partitionBytes is Kafka's max.partition.fetch.bytes.
	partitionBytes = 1 << 20
)

// record is a message as callers read it.
type record struct {
	Topic     string `json:"topic"`
	Key       any    `json:"key"`
	Value     any    `json:"value"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

// page collects the records of one answer.
type page struct {
	format               format
	maxBytes, maxRecords int64

	records []record
	bytes   int64
	full    bool
}

func newPage(f format, maxBytes, maxRecords int64) *page {
	return &page{format: f, maxBytes: min(maxBytes, maxAnswerBytes), maxRecords: min(maxRecords, maxAnswerRecords), records: []record{}}
}

// fetch asks for about as much as the page has room for.
func (pg *page) fetch(parts ...core.FetchPart) *core.Fetch {
	for i := range parts {
		parts[i].MaxBytes = partitionBytes
	}
	// Framing counts in a fetch and not in a page.
	return &core.Fetch{Parts: parts, MaxBytes: pg.maxBytes + partitionBytes/16, CommittedOnly: true}
}

// take adds the committed messages of a part that fit, and returns the offset of
// the first that it has left. An error is about that one.
func (pg *page) take(part core.FetchPart) (next int64, err error) {
	next = part.Offset
	aborted := slices.SortedFunc(slices.Values(part.Aborted), func(a, b core.AbortedTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	aborting := map[int64]bool{}
	for b, err := range batch.Split(part.Batches) {
		if err != nil || pg.full {
			return next, err
		}
		for ; len(aborted) > 0 && aborted[0].FirstOffset <= b.LastOffset(); aborted = aborted[1:] {
			aborting[aborted[0].ProducerID] = true
		}
		if b.Control() {
			delete(aborting, b.ProducerID())
		} else if !b.Transactional() || !aborting[b.ProducerID()] {
			for r, err := range b.Records() {
				if err == nil && r.Offset >= next {
					next, err = pg.add(part.PartitionRef, r)
				}
				if err != nil || pg.full {
					return next, err
				}
			}
		}
		next = max(next, b.LastOffset()+1)
	}
	return next, nil
}

// add adds r if it fits, and returns the offset to go on from. The first record
// always fits, or its reader could never get past it.
func (pg *page) add(from core.PartitionRef, r batch.Record) (next int64, err error) {
	size := int64(len(r.Key) + len(r.Value))
	if pg.full = len(pg.records) > 0 && pg.bytes+size > pg.maxBytes; pg.full {
		return r.Offset, nil
	}
	key, keyOK := pg.format.embed(r.Key)
	value, valueOK := pg.format.embed(r.Value)
	if !keyOK || !valueOK {
		return r.Offset, kafkaError.because("the key or value at offset %d in partition %d of %s is not JSON: read it in the binary format, or seek past it",
			r.Offset, from.Partition, from.Topic)
	}
	pg.records, pg.bytes = append(pg.records, record{from.Topic, key, value, from.Partition, r.Offset}), pg.bytes+size
	pg.full = int64(len(pg.records)) >= pg.maxRecords
	return r.Offset + 1, nil
}

// answer puts off a failure until the messages before it have been delivered.
func (pg *page) answer(err error) (any, error) {
	if len(pg.records) > 0 {
		return pg.records, nil
	}
	return pg.records, err
}

// readPartition reads with no instance.
func readPartition(c *call) (any, error) {
	p, err := c.partition()
	offset, offsetErr := c.number("offset", unknownOffset)
	count, countErr := c.number("count", 1)
	if err := cmp.Or(err, offsetErr, countErr); err != nil {
		return nil, err
	} else if offset == unknownOffset || count == 0 {
		return nil, invalid.because("give an offset of 0 or more, and a count of 1 or more")
	}
	c.wanted.format = cmp.Or(c.wanted.format, asBinary)
	pg := newPage(c.wanted.format, maxAnswerBytes, count)
	for more := true; more && err == nil && !pg.full; {
		fetch := pg.fetch(core.FetchPart{PartitionRef: p.ref(), Offset: offset})
		if err = c.session.Fetch(c.Context(), fetch); err == nil {
			part := fetch.Parts[0]
			offset, err = pg.take(part)
			more, err = offset > part.Offset, cmp.Or(part.Err, err)
		}
	}
	return pg.answer(err)
}
