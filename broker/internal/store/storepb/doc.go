// Package storepb holds the records that Rivulet stores. The Go files are
// generated from the .proto files by "make generate".
//
// Every file turns UTF-8 validation off. Kafka clients may put any bytes in a
// name, and a record that failed to encode would make the broker read-only.
package storepb
