package stream

// Declaration is a topic as a document or a Kafka admin client describes it.
type Declaration struct {
	// Name is a full or plain name.
	Name string
	// Partitions and Replicas are 0 where they are left to the broker.
	Partitions, Replicas int
	// Config holds Kafka topic settings, such as "retention.ms". They override
	// what the topic would take from its stream.
	Config map[string]string
}
