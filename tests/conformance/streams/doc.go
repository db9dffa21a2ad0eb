// Package streams runs a Kafka Streams application against Rivulet, and kills both.
package streams
