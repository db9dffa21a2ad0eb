package core

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
	"github.com/rivulet-streams/rivulet/broker/internal/store/storepb"
	"github.com/rivulet-streams/rivulet/internal/topicconfig"
	"github.com/rivulet-streams/rivulet/stream"
)

var kafkaTopicTable = store.Table[*storepb.KafkaTopic]{
	Name: "kafkatopic",
	Key:  func(dst []byte, t *storepb.KafkaTopic) []byte { return binary.BigEndian.AppendUint64(dst, t.Topic) },
}

// CreateKafkaTopic creates the topic that a plain name reaches.
func (s *Session) CreateKafkaTopic(_ context.Context, name string, o stream.KafkaTopicOptions) error {
	o.Partitions, o.Compression = cmp.Or(o.Partitions, new(1)), cmp.Or(o.Compression, stream.CompressionOff)
	change, compression, err := kafkaTopicChange(name, o)
	if err != nil {
		return err
	}
	return s.core.update(func(st *state) error {
		target, _, err := s.streamOf(st, name, needTopic)
		if err != nil {
			return err
		}
		plan, err := target.PlanTopic(name, s.User, change)
		if err == nil {
			st.rememberKafkaTopic(st.catalog.PutTopic(plan), compression, o.OwnVolume != nil && *o.OwnVolume)
		}
		return err
	})
}

// EditKafkaTopic changes the settings that o names.
func (s *Session) EditKafkaTopic(_ context.Context, name string, o stream.KafkaTopicOptions) error {
	if o.OwnVolume != nil {
		return stream.Errorf(stream.ErrInvalid, "ownvolume is fixed when a topic is created")
	}
	change, compression, err := kafkaTopicChange(name, o)
	if err != nil {
		return err
	}
	return s.core.editTopic(s.managed(name), func(st *state, t *catalog.Topic) error {
		plan, err := t.PlanEdit(change)
		if err == nil {
			was := st.describeKafkaTopic(t)
			st.rememberKafkaTopic(st.catalog.PutTopic(plan), cmp.Or(compression, was.Compression), was.OwnVolume)
		}
		return err
	})
}

// kafkaTopicChange checks a plain name and its options. The compression is
// empty if o leaves it out.
func kafkaTopicChange(name string, o stream.KafkaTopicOptions) (change TopicChange, compression stream.Compression, _ error) {
	settings, err := stream.Defaults("").With(stream.Options{TTL: o.TTL, Compression: o.Compression})
	change.Partitions = o.Partitions
	if o.TTL != nil {
		change.Config = map[string]*string{topicconfig.Retention: new(topicconfig.Inherited(settings)[topicconfig.Retention])}
	}
	if o.Compression != "" {
		compression = settings.Compression
	}
	return change, compression, cmp.Or(stream.CheckTopicName(name), err)
}

// DeleteKafkaTopic deletes the topic that a plain name reaches.
func (s *Session) DeleteKafkaTopic(_ context.Context, name string) error {
	if err := stream.CheckTopicName(name); err != nil {
		return err
	}
	return s.RemoveTopic(name)
}

// KafkaTopic describes the topic that a plain name reaches.
func (s *Session) KafkaTopic(_ context.Context, name string) (described stream.KafkaTopic, err error) {
	if err := stream.CheckTopicName(name); err != nil {
		return described, err
	}
	find := func(st *state) (*catalog.Topic, error) { return s.topic(st, name, needAny) }
	err = s.core.viewLive(oneTopic(find), func(st *state) error {
		t, err := find(st)
		if err == nil {
			described = st.describeKafkaTopic(t)
		}
		return err
	})
	return described, err
}

// KafkaTopics lists, by name, the topics that the caller can reach by a plain name.
func (s *Session) KafkaTopics(context.Context) (listed []stream.KafkaTopic, err error) {
	err = s.core.viewLive(allTopics, func(st *state) error {
		listed = nil
		for t := range st.catalog.Topics() {
			if s.resolver(st).Listed(t.Name()) == t.Name().Name && s.may(t.Stream, needAny) {
				listed = append(listed, st.describeKafkaTopic(t))
			}
		}
		return nil
	})
	slices.SortFunc(listed, func(a, b stream.KafkaTopic) int { return cmp.Compare(a.Name, b.Name) })
	return listed, err
}

// KafkaConnection returns what a Kafka client needs in order to connect.
func (s *Session) KafkaConnection(context.Context) (stream.KafkaConnection, error) {
	connection := s.core.config.KafkaConnection
	if connection.BootstrapServers == "" {
		return connection, stream.Errorf(stream.ErrUnavailable, "no broker is listening for Kafka clients").WithFix("rivulet", "serve")
	}
	return connection, nil
}

func (st *state) describeKafkaTopic(t *catalog.Topic) stream.KafkaTopic {
	remembered := st.directories.kafkaTopics[t.ID()]
	described := stream.KafkaTopic{
		Name: t.Name().Name, Owner: t.Owner(), Partitions: int(t.Partitions()), Size: sizesOf(t).Physical,
		Compression: cmp.Or(stream.Compression(remembered.GetCompression()), t.Stream.Settings.Compression),
		OwnVolume:   remembered.GetOwnVolume(),
	}
	// Rounding up keeps a short retention from reading as 0, which is forever.
	if retention := t.Behaviour().Retention; retention >= 0 {
		described.TTL = stream.Seconds((retention-1)/1000 + 1)
	}
	return described
}

func (st *state) rememberKafkaTopic(t *catalog.Topic, compression stream.Compression, ownVolume bool) {
	record := &storepb.KafkaTopic{Topic: t.ID(), Compression: string(compression), OwnVolume: ownVolume}
	st.directories.kafkaTopics[t.ID()] = record
	kafkaTopicTable.Put(st.store, record)
}

// forgetKafkaTopic is called just before a topic is deleted.
func (st *state) forgetKafkaTopic(t *catalog.Topic) {
	if record := st.directories.kafkaTopics[t.ID()]; record != nil {
		delete(st.directories.kafkaTopics, t.ID())
		kafkaTopicTable.Delete(st.store, record)
	}
}
