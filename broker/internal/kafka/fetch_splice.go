package kafka

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
)

// minSplice is the size from which copying costs more than another piece does.
const minSplice = 16 << 10

// recordsField returns what a response is to hold for a partition's batches:
// their bytes if they are few, and otherwise one byte that stands in for them.
func (c *call) recordsField(run []core.Piece) []byte {
	switch {
	case sizeOf(run) == 0:
		// Some clients cannot read null records.
		return []byte{}
	case len(run) == 1 && run[0].File == nil && run[0].Size < minSplice:
		return run[0].Bytes
	case c.runs == nil:
		c.runs = map[*byte][]core.Piece{}
	}
	standIn := []byte{0}
	c.runs[&standIn[0]] = run
	return standIn
}

// splice encodes a Fetch response as pieces, with each run in its stand-in's place.
//
// The codec stays the only one that knows the layout: the response is encoded
// with stand-ins of 0, and again with 1, and they differ where the runs go.
func (c *call) splice() (pieces []core.Piece) {
	resp := c.response.(*kmsg.FetchResponse)
	withZeros := resp.AppendTo(nil)
	var runs [][]core.Piece
	for _, t := range resp.Topics {
		for _, p := range t.Partitions {
			if len(p.RecordBatches) == 1 {
				runs, p.RecordBatches[0] = append(runs, c.runs[&p.RecordBatches[0]]), 1
			}
		}
	}
	withOnes := resp.AppendTo(nil)

	appendLength := kbin.AppendArrayLen
	if resp.IsFlexible() {
		appendLength = kbin.AppendCompactArrayLen
	}
	lengthSize := len(appendLength(nil, 1))
	between, from := c.appendHeader(nil), 0
	for i := range withZeros {
		if withZeros[i] != withOnes[i] {
			between = appendLength(append(between, withZeros[from:i-lengthSize]...), sizeOf(runs[0]))
			pieces = append(append(pieces, inMemory(between)), runs[0]...)
			between, from, runs = nil, i+1, runs[1:]
		}
	}
	pieces = append(pieces, inMemory(append(between, withZeros[from:]...)))
	binary.BigEndian.PutUint32(pieces[0].Bytes, uint32(sizeOf(pieces)-sizePrefix))
	return pieces
}

func sizeOf(pieces []core.Piece) (size int) {
	for _, piece := range pieces {
		size += int(piece.Size)
	}
	return size
}
