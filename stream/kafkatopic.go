package stream

// KafkaTopic describes a topic that is reached by its plain name.
type KafkaTopic struct {
	Name string
	// Owner is who created it.
	Owner       string
	Partitions  int
	TTL         Seconds
	Compression Compression
	// Size is the bytes of its live messages, as stored.
	Size      int64
	OwnVolume bool
}

// KafkaTopicOptions choose a [KafkaTopic]'s settings. What is left nil or empty
// keeps its value on an edit. On creation, the defaults are one partition, the
// stream's TTL and no compression.
type KafkaTopicOptions struct {
	Partitions *int
	TTL        *Seconds
	// Compression and OwnVolume concern MapR's storage, and are only
	// remembered. OwnVolume can be set only at creation.
	Compression Compression
	OwnVolume   *bool
}

// KafkaConnection holds what a Kafka client needs in order to connect.
type KafkaConnection struct {
	// BootstrapServers is a list of "host:port" addresses, joined by commas.
	BootstrapServers string
	// SecurityProtocol is PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.
	SecurityProtocol string
	SASLMechanism    string
}
