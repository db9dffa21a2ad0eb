package kafka

import (
	"encoding/binary"
	"net"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// splice encodes a Fetch response as pieces, of which each large run of batches
// is one that is not copied. It returns nil if there is no such run.
//
// The codec stays the only one that knows the layout: the response is encoded
// with a 0 in place of each run, and again with a 1, and they differ where the runs go.
func splice(header []byte, resp *kmsg.FetchResponse) net.Buffers {
	var runs [][]byte
	standIn := []byte{0}
	for _, t := range resp.Topics {
		for i := range t.Partitions {
			if p := &t.Partitions[i]; len(p.RecordBatches) >= minSplice {
				runs, p.RecordBatches = append(runs, p.RecordBatches), standIn
			}
		}
	}
	if runs == nil {
		return nil
	}
	withZeros := resp.AppendTo(nil)
	standIn[0] = 1
	withOnes := resp.AppendTo(nil)

	appendLength := kbin.AppendArrayLen
	if resp.IsFlexible() {
		appendLength = kbin.AppendCompactArrayLen
	}
	lengthSize := len(appendLength(nil, len(standIn)))
	var pieces net.Buffers
	between, from := header, 0
	for i := range withZeros {
		if withZeros[i] != withOnes[i] {
			pieces = append(pieces, appendLength(append(between, withZeros[from:i-lengthSize]...), len(runs[0])), runs[0])
			between, from, runs = nil, i+1, runs[1:]
		}
	}
	pieces = append(pieces, withZeros[from:])
	binary.BigEndian.PutUint32(pieces[0], uint32(sizeOf(pieces)-sizePrefix))
	return pieces
}

// minSplice is the size from which copying costs more than another piece does.
const minSplice = 16 << 10

func sizeOf(pieces net.Buffers) (size int) {
	for _, piece := range pieces {
		size += len(piece)
	}
	return size
}

// cutFront removes and returns up to size bytes from the front of pieces.
func cutFront(pieces *net.Buffers, size int) (front net.Buffers) {
	for len(*pieces) > 0 && size > 0 {
		first := (*pieces)[0]
		n := min(len(first), size)
		front, size = append(front, first[:n]), size-n
		if (*pieces)[0] = first[n:]; n == len(first) {
			*pieces = (*pieces)[1:]
		}
	}
	return front
}
