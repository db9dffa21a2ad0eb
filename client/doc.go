// Package client publishes, reads and administers streams.
//
// A [Config] says where the broker is. A [Producer] and a [Consumer] speak
// Kafka's protocol, so they also work against a Kafka cluster; an [Admin]
// speaks the REST interface behind maprcli.
//
// A topic is named in full, as "/path/stream:topic", or plainly, as "topic".
// A refusal is a [*stream.Error]; test for its kind with [errors.Is].
package client
