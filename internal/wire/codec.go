package wire

import "github.com/rivulet-streams/rivulet/stream"

// Codec returns the number of Kafka's nearest equivalent of a stream's
// compression: none, gzip, snappy or lz4.
func Codec(compression stream.Compression) int8 {
	switch compression {
	case stream.CompressionOff:
		return 0
	case stream.CompressionZlib:
		return 1
	case stream.CompressionLZF:
		return 2
	}
	return 3
}
