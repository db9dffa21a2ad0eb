package core

import (
	"cmp"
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

// Addition is a topic to create by its full or plain name. One that comes with Err set is passed over.
type Addition struct {
	Name   string
	Change TopicChange
	Err    error
}

// AddTopics creates each topic that it can, or with dryRun only checks that it
// could, and describes them with their settings.
func (s *Session) AddTopics(additions []Addition, dryRun bool) []Topic {
	added := make([]Topic, len(additions))
	for i, a := range additions {
		added[i] = Topic{Name: a.Name, Err: a.Err}
	}
	err := s.core.update(func(st *state) error {
		for i, a := range additions {
			if a.Err == nil {
				added[i].Err = s.addTopic(st, a, dryRun, &added[i])
			}
		}
		return nil
	})
	for i := range added {
		added[i].Err = cmp.Or(err, added[i].Err)
	}
	return added
}

func (s *Session) addTopic(st *state, a Addition, dryRun bool, added *Topic) error {
	target, name, err := s.streamOf(st, a.Name, needTopic)
	if err != nil {
		return err
	}
	t, err := target.PlanTopic(name, s.User, a.Change)
	if err != nil {
		return err
	}
	if !dryRun {
		t = st.catalog.PutTopic(t)
	}
	*added = s.describeTopic(st, t, a.Name).withConfig(t)
	return nil
}

// EditTopic changes a topic in the stream at path.
func (s *Session) EditTopic(_ context.Context, path, topic string, o stream.TopicOptions) error {
	find := func(st *state) (*catalog.Topic, error) { return s.topicIn(st, path, topic, needTopic) }
	return s.core.editTopic(find, func(st *state, t *catalog.Topic) error {
		plan, err := t.PlanEdit(TopicChange{TopicOptions: o})
		if err == nil {
			st.catalog.PutTopic(plan)
		}
		return err
	})
}

// AlterTopic changes a topic by its full or plain name, or with dryRun only
// checks that it could. decide is called under the lock with the topic and its
// settings as they are, so it must be quick and must not call the session.
func (s *Session) AlterTopic(name string, decide func(Topic) (TopicChange, error), dryRun bool) error {
	return s.core.editTopic(s.managed(name), func(st *state, t *catalog.Topic) error {
		change, err := decide(s.describeTopic(st, t, name).withConfig(t))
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

// managed finds a topic that the caller may change, by its full or plain name.
func (s *Session) managed(name string) topicFinder {
	return func(st *state) (*catalog.Topic, error) { return s.topic(st, name, needTopic) }
}

// editTopic is [Core.update] for a change to one topic's settings.
func (c *Core) editTopic(find topicFinder, edit func(*state, *catalog.Topic) error) error {
	// A longer retention must not bring back what the shorter one has expired.
	if err := c.expire(oneTopic(find)); err != nil {
		return err
	}
	return c.update(func(st *state) error {
		t, err := find(st)
		if err != nil {
			return err
		}
		return edit(st, t)
	})
}

// DeleteTopic deletes a topic in the stream at path, with its messages and cursors.
func (s *Session) DeleteTopic(_ context.Context, path, topic string) error {
	return s.deleteTopic(func(st *state) (*catalog.Topic, error) { return s.topicIn(st, path, topic, needTopic) })
}

// RemoveTopic is [Session.DeleteTopic] for a full or plain name.
func (s *Session) RemoveTopic(name string) error {
	return s.deleteTopic(s.managed(name))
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

// RemoveTopics deletes topics by their full or plain names, and returns their
// ids. It passes over names[i] if errs[i] is set, and sets it on a refusal.
func (s *Session) RemoveTopics(names []string, errs []error) [][16]byte {
	ids := make([][16]byte, len(names))
	err := s.core.update(func(st *state) error {
		for i, name := range names {
			if errs[i] != nil {
				continue
			}
			var t *catalog.Topic
			if t, errs[i] = s.topic(st, name, needTopic); errs[i] == nil {
				ids[i] = catalog.WireIDOf(s.resolver(st), t.Name(), name)
				st.dropTopic(t)
			}
		}
		return nil
	})
	for i := range errs {
		errs[i] = cmp.Or(err, errs[i])
	}
	return ids
}

func (st *state) dropTopic(t *catalog.Topic) {
	st.forgetKafkaTopic(t)
	st.forgetInTransactions(t)
	st.catalog.DropTopic(t)
	st.replication.TopicDropped(t)
}
