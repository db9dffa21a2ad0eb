package client

import (
	"context"
	"net/url"

	"github.com/rivulet-streams/rivulet/internal/maprrest"
	"github.com/rivulet-streams/rivulet/stream"
)

// CreateKafkaTopic creates the topic that a plain name reaches.
func (a *Admin) CreateKafkaTopic(ctx context.Context, name string, o stream.KafkaTopicOptions) error {
	return a.change(ctx, "kafkatopic create", kafkaTopicParams(name, o))
}

// EditKafkaTopic changes the settings that o names.
func (a *Admin) EditKafkaTopic(ctx context.Context, name string, o stream.KafkaTopicOptions) error {
	return a.change(ctx, "kafkatopic edit", kafkaTopicParams(name, o))
}

// DeleteKafkaTopic deletes the topic that a plain name reaches.
func (a *Admin) DeleteKafkaTopic(ctx context.Context, name string) error {
	return a.change(ctx, "kafkatopic delete", url.Values{"topic": {name}})
}

// KafkaTopic describes the topic that a plain name reaches.
func (a *Admin) KafkaTopic(ctx context.Context, name string) (stream.KafkaTopic, error) {
	return maprrest.One[maprrest.KafkaTopic](ctx, a.rest, "kafkatopic info", url.Values{"topic": {name}})
}

// KafkaTopics lists, by name, the topics that the caller can reach by a plain name.
func (a *Admin) KafkaTopics(ctx context.Context) ([]stream.KafkaTopic, error) {
	return maprrest.List[maprrest.KafkaTopic](ctx, a.rest, "kafkatopic list", nil)
}

// KafkaConnection returns what a Kafka client needs in order to connect.
func (a *Admin) KafkaConnection(ctx context.Context) (stream.KafkaConnection, error) {
	return maprrest.One[maprrest.KafkaConnection](ctx, a.rest, "kafkatopic connectionprops", nil)
}

func kafkaTopicParams(name string, o stream.KafkaTopicOptions) url.Values {
	params := url.Values{"topic": {name}}
	setOption(params, "partitions", o.Partitions)
	setOption(params, "ttl", o.TTL)
	setText(params, "compression", o.Compression)
	setOption(params, "ownvolume", o.OwnVolume)
	return params
}
