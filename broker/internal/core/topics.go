package core

import (
	"context"

	"github.com/rivulet-streams/rivulet/broker/internal/catalog"
	"github.com/rivulet-streams/rivulet/stream"
)

// TopicChange sets some of a topic's settings and leaves the rest.
type TopicChange = catalog.TopicChange

// CreateTopic creates a topic in the stream at path.
func (s *Session) CreateTopic(_ context.Context, path, topic string, o stream.TopicOptions) error {
	return s.core.update(func(st *state) error {
		target, err := s.stream(st, path, needTopic)
		if err != nil {
			return err
		}
		plan, err := target.PlanTopic(topic, s.User, TopicChange{TopicOptions: o})
		if err == nil {
			st.catalog.PutTopic(plan)
		}
		return err
	})
}

// AddTopic creates a topic by its full or plain name, or with dryRun only checks
// that it could, and describes it with its settings.
func (s *Session) AddTopic(name string, change TopicChange, dryRun bool) (added Topic, err error) {
	err = s.core.update(func(st *state) error {
		target, bare, err := s.streamOf(st, name, needTopic)
		if err != nil {
			return err
		}
		t, err := target.PlanTopic(bare, s.User, change)
		if err != nil {
			return err
		}
		if !dryRun {
			t = st.catalog.PutTopic(t)
		}
		added = s.describeTopic(st, t, name).withConfig(t)
		return nil
	})
	return added, err
}

// EditTopic changes a topic in the stream at path.
func (s *Session) EditTopic(_ context.Context, path, topic string, o stream.TopicOptions) error {
	find := func(st *state) (*catalog.Topic, error) { return s.topicIn(st, path, topic, needTopic) }
	return s.alterTopic(find, func(Topic) (TopicChange, error) { return TopicChange{TopicOptions: o}, nil }, false)
}

// AlterTopic changes a topic by its full or plain name, or with dryRun only
// checks that it could. decide is called under the lock with the topic and its
// settings as they are, so it must be quick and must not call the session.
func (s *Session) AlterTopic(name string, decide func(Topic) (TopicChange, error), dryRun bool) error {
	return s.alterTopic(func(st *state) (*catalog.Topic, error) { return s.topic(st, name, needTopic) }, decide, dryRun)
}

func (s *Session) alterTopic(find topicFinder, decide func(Topic) (TopicChange, error), dryRun bool) error {
	// A longer retention must not bring back what the shorter one has expired.
	if err := s.core.expire(oneTopic(find)); err != nil {
		return err
	}
	return s.core.update(func(st *state) error {
		t, err := find(st)
		if err != nil {
			return err
		}
		change, err := decide(s.describeTopic(st, t, t.Name().String()).withConfig(t))
		if err != nil {
			return err
		}
		plan, err := t.PlanEdit(change)
		if err == nil && !dryRun {
			st.catalog.PutTopic(plan)
		}
		return err
	})
}

// DeleteTopic deletes a topic in the stream at path, with its messages and cursors.
func (s *Session) DeleteTopic(_ context.Context, path, topic string) error {
	return s.deleteTopic(func(st *state) (*catalog.Topic, error) { return s.topicIn(st, path, topic, needTopic) })
}

// RemoveTopic is [Session.DeleteTopic] for a full or plain name.
func (s *Session) RemoveTopic(name string) error {
	return s.deleteTopic(func(st *state) (*catalog.Topic, error) { return s.topic(st, name, needTopic) })
}

func (s *Session) deleteTopic(find topicFinder) error {
	return s.core.update(func(st *state) error {
		t, err := find(st)
		if err == nil {
			st.dropTopic(t)
		}
		return err
	})
}

func (st *state) dropTopic(t *catalog.Topic) {
	st.forgetInTransactions(t)
	st.catalog.DropTopic(t)
}
