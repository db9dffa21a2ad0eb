package journal

import (
	"hash/crc32"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Visitor receives an entry's header, which is valid only during the call, and
// the position of its payloads.
type Visitor func(header []byte, payloads Position) error

// Recover replays the entries from a position known to be durable, drops a torn
// tail, and readies the journal for appending. It returns a [*Damage] if history
// breaks off before a point that had been fsynced.
func (j *Journal) Recover(from Position, visit Visitor) error {
	j.syncing.Lock()
	j.end.Store(uint64(from))
	j.synced.Store(uint64(from))
	if j.listedThrough = from.Segment(); from.offset() > 0 {
		j.listedThrough++
	}
	j.syncing.Unlock()

	var rest []byte
	for sealed := true; sealed; {
		at := j.End()
		if _, exists := slices.BinarySearch(j.Segments(), at.Segment()); !exists {
			if at.offset() > 0 {
				return j.DamageAt(at, "the file is missing")
			}
			break
		}
		// Windows syncs only files that are open for writing.
		file, err := j.FS.OpenReadWrite(j.path(j.Dir, at.Segment()), vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		j.mu.Lock()
		j.segments[at.Segment()] = file
		j.mu.Unlock()
		if rest, err = j.readFrom(at); err != nil {
			return err
		}
		// The end moves past an entry before it is visited, so that a visitor
		// who syncs the journal covers that entry.
		rest, sealed, err = walk(rest, at, func(header []byte, payloads, next Position) error {
			j.end.Store(uint64(next))
			return visit(header, payloads)
		})
		if err != nil {
			return err
		}
		if sealed {
			j.end.Store(uint64((at.Segment() + 1).Start()))
		} else {
			j.active, j.capacity = file, j.MaxSegmentSize
		}
	}
	if err := j.dropTail(rest); err != nil {
		return err
	}
	// After a kill, what was replayed may be only in the kernel's cache.
	return j.Sync()
}

// dropTail discards whatever follows the end of history: rest, and any later segments.
func (j *Journal) dropTail(rest []byte) error {
	end := j.End()
	later := slices.DeleteFunc(j.Segments(), func(s Segment) bool { return s <= end.Segment() })
	damaged := claimsSyncPast(end, rest, end)
	for _, segment := range later {
		data, err := j.readFrom(segment.Start())
		if err != nil {
			return err
		}
		damaged = damaged || claimsSyncPast(end, data, segment.Start())
	}
	if damaged {
		return j.DamageAt(end, "an entry that had been synced is missing or fails its checksum")
	}

	for _, segment := range later {
		if err := j.Remove(segment); err != nil {
			return err
		}
	}
	if len(later) > 0 {
		if err := SyncDir(j.FS, j.Dir); err != nil {
			return err
		}
	}
	if len(rest) > 0 {
		// Writing on over the tail could line up with its stale frames.
		return j.Seal()
	}
	return nil
}

// Verify checks every frame of a segment that lies before the journal's end.
func (j *Journal) Verify(segment Segment) error {
	data, err := j.readFrom(segment.Start())
	if err != nil {
		return err
	}
	rest, sealed, _ := walk(data, segment.Start(), func([]byte, Position, Position) error { return nil })
	if stop := segment.Start() + Position(len(data)-len(rest)); !sealed && stop < j.End() {
		return j.DamageAt(stop, "the entry there is cut short or fails its checksum")
	}
	return nil
}

// walk visits the good frames at the start of data, which lies at a position.
// It returns what follows them, or that they end in a seal.
func walk(data []byte, at Position, visit func(header []byte, payloads, next Position) error) (rest []byte, sealed bool, err error) {
	for {
		p, ok := parsePrefix(data, at)
		size := p.frameSize()
		if !ok || size > int64(len(data)) || crc32.Checksum(data[prefixSize:size], castagnoli) != p.bodyCRC {
			return data, false, nil
		}
		if p.headerSize == 0 {
			return nil, true, nil
		}
		if err := visit(data[prefixSize:][:p.headerSize], at+prefixSize+Position(p.headerSize), at+Position(size)); err != nil {
			return nil, false, err
		}
		data, at = data[size:], at+Position(size)
	}
}

func claimsSyncPast(end Position, data []byte, at Position) bool {
	for i := range data {
		if p, ok := parsePrefix(data[i:], at+Position(i)); ok && p.synced > end {
			return true
		}
	}
	return false
}

func (j *Journal) readFrom(at Position) ([]byte, error) {
	size, err := j.Size(at.Segment())
	switch {
	case err != nil:
		return nil, err
	case size < at.offset():
		return nil, j.DamageAt(at.Segment().Start()+Position(size), "the file is cut short")
	case size == at.offset():
		return nil, nil
	}
	data := make([]byte, size-at.offset())
	return data, j.ReadAt(data, at)
}
