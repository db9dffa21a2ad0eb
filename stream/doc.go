// Package stream is Rivulet's vocabulary: the names of streams and topics,
// their settings, who may use them, and the errors that callers test for.
//
// A stream lives at a [Path] and holds topics. A [Topic] is written
// "/path/stream:topic", or as a plain name that a [Resolver] places in a
// stream. The first publish to a topic creates it from the stream's
// [Settings]; consumers never create one.
package stream
