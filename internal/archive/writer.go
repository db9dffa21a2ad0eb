package archive

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"

	"github.com/rivulet-streams/rivulet/stream"
)

const bufferSize = 64 << 10

// Writer writes an archive.
type Writer struct {
	out     *bufio.Writer
	scratch []byte
}

// NewWriter starts an archive, which is whole only after [Writer.Close].
func NewWriter(w io.Writer) *Writer {
	out := bufio.NewWriterSize(w, bufferSize)
	_, _ = out.WriteString(magic) // It fits in the buffer.
	return &Writer{out: out}
}

// Write adds an entry. The caller keeps to the archive's order.
func (w *Writer) Write(e Entry) (err error) {
	b, ok := e.(Batch)
	if !ok {
		return w.writeJSON(e.kind(), e)
	}
	if w.scratch, err = binary.Append(w.scratch[:0], binary.BigEndian, batchHeader{b.BatchInfo, uint32(len(b.ClientID))}); err != nil {
		return err
	}
	w.scratch = append(w.scratch, b.ClientID...)
	return w.writeFrame(batchFrame, w.scratch, b.Records)
}

type batchHeader struct {
	BatchInfo
	ClientIDSize uint32
}

// Close ends the archive and flushes it.
func (w *Writer) Close() error { return w.finish(endFrame, struct{}{}) }

// Fail ends the archive with the error that its reader will get.
func (w *Writer) Fail(cause *stream.Error) error { return w.finish(failureFrame, cause) }

func (w *Writer) finish(kind byte, value any) error {
	if err := w.writeJSON(kind, value); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *Writer) writeJSON(kind byte, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.writeFrame(kind, body, nil)
}

// writeFrame looks only at the last error, since a bufio.Writer keeps its first.
func (w *Writer) writeFrame(kind byte, head, tail []byte) error {
	var sum uint32
	for _, part := range [][]byte{binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(head)+len(tail))), head, tail} {
		sum = crc32.Update(sum, crc32.IEEETable, part)
		_, _ = w.out.Write(part)
	}
	_, err := w.out.Write(binary.BigEndian.AppendUint32(w.out.AvailableBuffer(), sum))
	return err
}
