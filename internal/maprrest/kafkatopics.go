package maprrest

import "github.com/rivulet-streams/rivulet/stream"

// KafkaTopic is a record of "kafkatopic list" and "kafkatopic info".
type KafkaTopic struct {
	Name        string             `json:"topic"`
	Owner       string             `json:"owner"`
	Partitions  int                `json:"partitions"`
	TTL         stream.Seconds     `json:"ttl"`
	Compression stream.Compression `json:"compression"`
	Size        int64              `json:"size"`
	OwnVolume   bool               `json:"ownvolume"`
}

// FromKafkaTopic returns the record of t.
func FromKafkaTopic(t stream.KafkaTopic) KafkaTopic { return KafkaTopic(t) }

// Value undoes [FromKafkaTopic].
func (r KafkaTopic) Value() stream.KafkaTopic { return stream.KafkaTopic(r) }

// KafkaConnection is the record of "kafkatopic connectionprops".
type KafkaConnection struct {
	BootstrapServers string `json:"bootstrap.servers"`
	SecurityProtocol string `json:"security.protocol"`
	SASLMechanism    string `json:"sasl.mechanism"`
}

// FromKafkaConnection returns the record of c.
func FromKafkaConnection(c stream.KafkaConnection) KafkaConnection { return KafkaConnection(c) }

// Value undoes [FromKafkaConnection].
func (r KafkaConnection) Value() stream.KafkaConnection { return stream.KafkaConnection(r) }
