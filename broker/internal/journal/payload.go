package journal

import "hash/crc32"

// Payload is bytes to append. TailCRC is the CRC-32C of its last TailSize bytes,
// which spares reading a large payload again.
type Payload struct {
	Data     []byte
	TailSize int
	TailCRC  uint32
}

// Below this size, reading a tail is quicker than working with its checksum.
const minKnownTail = 32 << 10

// extend returns the checksum of what sum covers, followed by the payload.
func (p Payload) extend(sum uint32) uint32 {
	if p.TailSize < minKnownTail {
		return crc32.Update(sum, castagnoli, p.Data)
	}
	sum = crc32.Update(sum, castagnoli, p.Data[:len(p.Data)-p.TailSize])
	// A CRC is linear: each further byte multiplies what came before by x⁸.
	const xToThe8 = 1 << (31 - 8)
	for n, power := p.TailSize, uint32(xToThe8); n > 0; n, power = n>>1, multiply(power, power) {
		if n&1 != 0 {
			sum = multiply(sum, power)
		}
	}
	return sum ^ p.TailCRC
}

// multiply takes two polynomials modulo Castagnoli's. The top bit is x⁰.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.Castagnoli*(b&1)
	}
	return product
}
