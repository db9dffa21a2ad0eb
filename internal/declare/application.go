package declare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/stream/kstreams"
	"github.com/rivulet-streams/rivulet/stream/plan"
)

// safeReplicas is what an internal topic gets where there are enough brokers.
const safeReplicas = 3

// CreateInternal makes an application's internal topics. It refuses to change
// the partition count of one that exists, which would misplace its state.
func (t *Target) CreateInternal(ctx context.Context, p kstreams.Prediction, have stream.Catalog, o Options) (Result, error) {
	replicas := safeReplicas
	if t.IsKafka() {
		_, brokers, err := t.Cluster(ctx)
		if err != nil {
			return Result{}, err
		}
		replicas = min(replicas, brokers)
	}
	want := plan.Request{Streams: p.Streams}
	for _, topic := range p.Topics {
		if topic.PartitionsOpen {
			return Result{}, stream.Errorf(stream.ErrInvalid, "Kafka Streams could choose more than %d partitions for %s, and a wrong count would stop it: settle the count with --partitions", topic.Partitions, topic.Name)
		}
		topic.Replicas, topic.Config = cmp.Or(topic.Replicas, replicas), maps.Clone(topic.Config)
		if !t.IsKafka() {
			topic.Config[stream.ConfigApplicationID] = p.ApplicationID
		} else if topic.PartitionsAssumed {
			return Result{}, stream.Errorf(stream.ErrInvalid, "the partition count of %s is unknown, and a wrong one would stop the application: create its source topics, or give --partitions", topic.Name)
		}
		want.Topics = append(want.Topics, plan.Topic{Declaration: topic.Declaration})
	}
	var misfits []error
	for i, step := range plan.Make(have, want).Topics {
		for _, c := range step.Changes {
			switch {
			case c.From == "":
			case c.Setting == "partitions" && p.Topics[i].PartitionsAssumed:
				want.Topics[i].Partitions = 0
			case c.Setting == "partitions":
				misfits = append(misfits, fmt.Errorf("%s has %s partitions but needs %s; its state cannot be moved, so reset the application first", step.Name, c.From, c.To))
			case c.Setting == stream.ConfigApplicationID:
				misfits = append(misfits, fmt.Errorf("%s belongs to application %q; rename a store so that the two do not share it", step.Name, c.From))
			case c.Setting == stream.ConfigCleanupPolicy && p.Topics[i].KindAssumed && (c.From == "compact,delete" || c.From == "delete,compact") && ownsPolicy(have, step.Name):
				// What exists says "window store", and only a guess says otherwise.
				delete(want.Topics[i].Config, stream.ConfigCleanupPolicy)
			}
		}
	}
	if len(misfits) > 0 {
		return Result{}, fmt.Errorf("nothing was changed:\n%w", errors.Join(misfits...))
	}
	return t.Apply(ctx, want, o)
}

func ownsPolicy(c stream.Catalog, name string) bool {
	return slices.ContainsFunc(c.Topics, func(t stream.StoredTopic) bool { return t.Name == name && t.Config[stream.ConfigCleanupPolicy] != "" })
}

// Evidence returns what tells one application's topics from another's.
func (t *Target) Evidence(ctx context.Context, id string, c stream.Catalog, otherIDs []string) (kstreams.Evidence, error) {
	groups, err := t.Admin.ListGroups(ctx)
	if err != nil {
		return kstreams.Evidence{}, fmt.Errorf("listing consumer groups: %w", err)
	}
	e := kstreams.Evidence{OtherIDs: otherIDs, Writers: map[string]string{}}
	for _, g := range groups.Sorted() {
		e.Groups = append(e.Groups, kstreams.Group{ID: g.Group, Running: g.State != "Empty" && g.State != "Dead"})
	}
	for _, topic := range kstreams.Candidates(c, id) {
		if t.IsKafka() || topic.Messages == 0 {
			continue
		}
		var writer string
		if err := t.call(ctx, http.MethodGet, "/api/catalog/writer?topic="+url.QueryEscape(topic.Name), nil, &writer); err != nil && !errors.Is(err, stream.ErrDenied) {
			return e, err
		}
		e.Writers[topic.Name] = writer
	}
	return e, nil
}

// Reset deletes an application's cursors, and then the given topics. The broker
// refuses the first step while the application runs.
func (t *Target) Reset(ctx context.Context, id string, topics []stream.StoredTopic) error {
	switch _, err := t.Admin.DeleteGroup(ctx, id); {
	case errors.Is(err, kerr.NonEmptyGroup):
		return StillRunning(id)
	case err != nil && !errors.Is(err, kerr.GroupIDNotFound):
		return fmt.Errorf("deleting the cursors of %s: %w", id, err)
	}
	var names []string
	for _, topic := range topics {
		names = append(names, topic.Name)
	}
	deleted, err := t.Admin.DeleteTopics(ctx, names...)
	faults := []error{err}
	for _, d := range deleted.Sorted() {
		if d.Err != nil {
			faults = append(faults, fmt.Errorf("deleting %s: %w", d.Topic, d.Err))
		}
	}
	return errors.Join(faults...)
}

// StillRunning is the refusal to reset an application that has live members.
func StillRunning(id string) error {
	return stream.Errorf(stream.ErrInvalid, "application %q is running, so nothing was changed: stop every instance, and wait for its session to time out", id)
}
