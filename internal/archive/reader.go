package archive

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"slices"

	"github.com/rivulet-streams/rivulet/stream"
)

// Read yields an archive's entries, which belong to the caller. It ends with an
// error unless the archive is whole, undamaged, and has its topics in order.
func Read(r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		d := decoder{in: bufio.NewReaderSize(r, bufferSize)}
		for {
			e, err := d.next()
			if e == nil && err == nil || !yield(e, err) || err != nil {
				return
			}
		}
	}
}

type decoder struct {
	in     *bufio.Reader
	frames int
	topic  Topic
}

func invalid(format string, args ...any) error {
	return stream.Errorf(stream.ErrInvalid, format, args...)
}

// next returns neither an entry nor an error at the end.
func (d *decoder) next() (Entry, error) {
	if d.frames == 0 {
		start, err := d.read(len(magic))
		if err != nil && !errors.Is(err, stream.ErrInvalid) {
			return nil, err
		}
		if string(start) != magic {
			return nil, invalid("this is not an archive that Rivulet's exportstream or diffstreams wrote")
		}
	}
	d.frames++
	kind, body, err := d.readFrame()
	if err != nil {
		return nil, err
	}
	e, err := d.decode(kind, body)
	if err != nil {
		return nil, err
	}
	if (kind == streamFrame) != (d.frames == 1) || !d.admits(e) {
		return nil, invalid("frame %d of the archive is out of place", d.frames)
	}
	return e, nil
}

func (d *decoder) admits(e Entry) bool {
	switch e := e.(type) {
	case Topic:
		last := d.topic.Name
		d.topic = e
		return e.Name > last && e.Partitions > 0
	case Batch:
		return e.Partition >= 0 && int(e.Partition) < d.topic.Partitions
	case Cursor:
		return e.Partition >= 0 && int(e.Partition) < d.topic.Partitions
	}
	return true
}

func (d *decoder) readFrame() (kind byte, body []byte, err error) {
	head, err := d.read(5)
	if err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[1:])
	if size > maxFrameSize {
		return 0, nil, d.damaged()
	}
	if body, err = d.read(int(size) + crc32.Size); err != nil {
		return 0, nil, err
	}
	if crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, body[:size]) != binary.BigEndian.Uint32(body[size:]) {
		return 0, nil, d.damaged()
	}
	return head[0], body[:size:size], nil
}

func (d *decoder) damaged() error { return invalid("frame %d of the archive is damaged", d.frames) }

// read takes memory as the bytes arrive, whatever size was claimed.
func (d *decoder) read(size int) (data []byte, err error) {
	for len(data) < size && err == nil {
		have := len(data)
		more := min(size-have, max(3*have, bufferSize))
		data = slices.Grow(data, more)[:have+more]
		_, err = io.ReadFull(d.in, data[have:])
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, invalid("the archive is cut short")
	}
	return data, err
}

func (d *decoder) decode(kind byte, body []byte) (Entry, error) {
	switch kind {
	case streamFrame:
		return decodeJSON[Stream](d, body)
	case topicFrame:
		return decodeJSON[Topic](d, body)
	case cursorFrame:
		return decodeJSON[Cursor](d, body)
	case batchFrame:
		var h batchHeader
		if n, err := binary.Decode(body, binary.BigEndian, &h); err == nil && uint64(h.ClientIDSize) <= uint64(len(body)-n) {
			return Batch{h.BatchInfo, string(body[n:][:h.ClientIDSize]), body[n:][h.ClientIDSize:]}, nil
		}
	case failureFrame:
		if cause := new(stream.Error); json.Unmarshal(body, cause) == nil {
			return nil, cause
		}
	case endFrame:
		if _, err := d.in.Peek(1); err == nil {
			return nil, invalid("something follows the end of the archive")
		}
		return nil, nil
	}
	return nil, d.damaged()
}

func decodeJSON[E Entry](d *decoder, body []byte) (Entry, error) {
	var e E
	if json.Unmarshal(body, &e) != nil {
		return nil, d.damaged()
	}
	return e, nil
}
