// Package journal is an append-only sequence of checksummed entries, kept in
// numbered segment files.
//
// One goroutine at a time appends. Any number may read and sync meanwhile.
//
// # Format
//
// A segment is a run of frames, little-endian:
//
//	prefix CRC     4  CRC-32C of the frame's position and the next 20 bytes
//	body CRC       4  CRC-32C of the header and payload
//	header size    4
//	payload size   4
//	synced         8  the position fsynced before this frame was written
//	header, payload
//
// A frame with no header is a seal: history goes on at the start of the next
// segment, and a sealed file never changes again, so snapshots can link it.
//
// # Recovery
//
// A power cut can keep any part of what was not fsynced, so history ends at
// the first frame that does not check. If a later frame says that the journal
// had been fsynced past that point, the bad frame is damage and not a torn
// tail: it is reported and nothing is cut. The prefix CRC covers the position
// so that such frames can be found without trusting any size.
package journal

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// Position is a place in the journal: a segment and an offset in its file.
// Later places compare greater.
type Position uint64

// Segment numbers a segment file.
type Segment uint32

// Start returns the position of the segment's first frame.
func (s Segment) Start() Position { return Position(s) << 32 }

// Segment returns the segment that holds p.
func (p Position) Segment() Segment { return Segment(p >> 32) }

func (p Position) offset() int64 { return int64(uint32(p)) }

// Damage is stored data that is not what was written.
type Damage struct {
	File   string
	Offset int64
	Reason string
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%s is damaged at byte %d: %s", d.File, d.Offset, d.Reason)
}

const prefixSize = 24

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type prefix struct {
	bodyCRC, headerSize, payloadSize uint32
	synced                           Position
}

func (p prefix) frameSize() int64 { return prefixSize + int64(p.headerSize) + int64(p.payloadSize) }

func (p prefix) appendTo(dst []byte, at Position) []byte {
	start := len(dst)
	dst = append(dst, 0, 0, 0, 0)
	dst = binary.LittleEndian.AppendUint32(dst, p.bodyCRC)
	dst = binary.LittleEndian.AppendUint32(dst, p.headerSize)
	dst = binary.LittleEndian.AppendUint32(dst, p.payloadSize)
	dst = binary.LittleEndian.AppendUint64(dst, uint64(p.synced))
	binary.LittleEndian.PutUint32(dst[start:], prefixCRC(dst[start:], at))
	return dst
}

func parsePrefix(frame []byte, at Position) (p prefix, ok bool) {
	if len(frame) < prefixSize {
		return p, false
	}
	p = prefix{
		bodyCRC:     binary.LittleEndian.Uint32(frame[4:]),
		headerSize:  binary.LittleEndian.Uint32(frame[8:]),
		payloadSize: binary.LittleEndian.Uint32(frame[12:]),
		synced:      Position(binary.LittleEndian.Uint64(frame[16:])),
	}
	return p, p.synced <= at && binary.LittleEndian.Uint32(frame) == prefixCRC(frame, at)
}

// prefixCRC folds the position into the CRC's starting value.
func prefixCRC(frame []byte, at Position) uint32 {
	return crc32.Update(uint32(at)^uint32(at>>32)*0x9e3779b1, castagnoli, frame[4:prefixSize])
}
