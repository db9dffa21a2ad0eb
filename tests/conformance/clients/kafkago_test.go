package clients

import (
	"context"
	"errors"

	"github.com/segmentio/kafka-go"
)

type kafkaGo struct{ addr string }

func (c kafkaGo) publish(ctx context.Context, p publication) error {
	// The default transport is shared by the whole process, and so is its list of topics.
	transport := &kafka.Transport{}
	defer transport.CloseIdleConnections()
	writer := &kafka.Writer{
		Addr:                   kafka.TCP(c.addr),
		Transport:              transport,
		Topic:                  p.topic,
		Balancer:               &kafka.Hash{},
		AllowAutoTopicCreation: true,
		RequiredAcks:           kafka.RequireAll,
		BatchTimeout:           tick,
	}
	if err := writer.Compression.UnmarshalText([]byte(p.codec)); err != nil {
		return err
	}
	messages := make([]kafka.Message, len(p.messages))
	for i, m := range p.messages {
		messages[i] = kafka.Message{Key: m.keyBytes(), Value: []byte(m.value)}
	}
	return errors.Join(writer.WriteMessages(ctx, messages...), writer.Close())
}

func (c kafkaGo) consume(ctx context.Context, s subscription, to sink) error {
	reader := kafka.NewReader(kafka.ReaderConfig{
		Brokers:           []string{c.addr},
		GroupID:           s.group,
		Topic:             s.topic,
		HeartbeatInterval: tick,
		// A rebalance waits for the fetches in flight, which by default last 10 s.
		MaxWait: 5 * tick,
	})
	for {
		m, err := reader.ReadMessage(ctx)
		switch {
		case err == nil:
			to.deliver(delivery{message{string(m.Key), string(m.Value)}, m.Topic})
		case ctx.Err() != nil:
			return reader.Close()
		default:
			return errors.Join(err, reader.Close())
		}
	}
}
