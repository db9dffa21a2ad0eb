package declare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/stream/plan"
)

const (
	adminTimeoutMillis = 60_000
	// settleTime bounds the wait for a cluster's brokers to hear of a change.
	settleTime = 15 * time.Second
)

// metadata asks afresh, where kadm might answer from its cache.
func (t *Target) metadata(ctx context.Context, topics []kmsg.MetadataRequestTopic) (*kmsg.MetadataResponse, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = topics
	response, err := request.RequestWith(ctx, t.kafka)
	if err != nil {
		return nil, fmt.Errorf("asking %s for its topics: %w", strings.Join(t.Config.Brokers, ","), err)
	}
	return response, nil
}

// Cluster returns the cluster's id and how many brokers it has.
func (t *Target) Cluster(ctx context.Context) (id string, brokers int, err error) {
	response, err := t.metadata(ctx, []kmsg.MetadataRequestTopic{})
	if err != nil {
		return "", 0, err
	}
	return *cmp.Or(response.ClusterID, new("")), len(response.Brokers), nil
}

func (t *Target) kafkaCatalog(ctx context.Context, detailed func(string) bool) (c stream.Catalog, err error) {
	response, err := t.metadata(ctx, nil)
	if err != nil {
		return c, err
	}
	var names []string
	index := map[string]int{}
	for _, topic := range response.Topics {
		if topic.IsInternal || topic.Topic == nil || len(topic.Partitions) == 0 {
			continue
		}
		d := stream.Declaration{Name: *topic.Topic, Partitions: len(topic.Partitions), Replicas: len(topic.Partitions[0].Replicas), Config: map[string]string{}}
		for _, p := range topic.Partitions {
			d.Replicas = min(d.Replicas, len(p.Replicas))
		}
		if detailed(d.Name) {
			names, index[d.Name] = append(names, d.Name), len(c.Topics)
		}
		c.Topics = append(c.Topics, stream.StoredTopic{Declaration: d, Inherited: map[string]string{}})
	}
	if len(names) == 0 {
		return c, nil
	}
	described, err := t.Admin.DescribeTopicConfigs(ctx, names...)
	if err != nil {
		return c, fmt.Errorf("reading topic settings: %w", err)
	}
	// An open transaction's messages count here, so this cannot use Spans' ends.
	starts, startErr := t.Admin.ListStartOffsets(ctx, names...)
	ends, endErr := t.Admin.ListEndOffsets(ctx, names...)
	if err := cmp.Or(startErr, endErr, starts.Error(), ends.Error()); err != nil {
		return c, fmt.Errorf("listing offsets: %w", err)
	}
	for _, resource := range described {
		if resource.Err != nil {
			return c, fmt.Errorf("reading the settings of %s: %w", resource.Name, resource.Err)
		}
		topic := &c.Topics[index[resource.Name]]
		for _, setting := range resource.Configs {
			if setting.Source == kmsg.ConfigSourceDynamicTopicConfig {
				topic.Config[setting.Key] = setting.MaybeValue()
			} else {
				topic.Inherited[setting.Key] = setting.MaybeValue()
			}
		}
		for partition, end := range ends[topic.Name] {
			topic.Messages += end.Offset - starts[topic.Name][partition].Offset
		}
	}
	return c, nil
}

// outcomes holds the cluster's reason for each topic that it refused.
type outcomes map[string]error

func (o outcomes) note(topic string, code int16, message *string) {
	if err := kerr.TypedErrorForCode(code); err != nil {
		o[topic] = fmt.Errorf("%s: %s", err.Message, *cmp.Or(message, &err.Description))
		if errors.Is(err, kerr.InvalidReplicationFactor) {
			o[topic] = fmt.Errorf("%w (for a smaller cluster than production, use --max-replicas)", o[topic])
		}
	}
}

// phases are in the order that leaves the least behind if one fails: settings,
// which can drop messages, come last.
func (t *Target) phases() []func(context.Context, []plan.TopicStep, bool, outcomes) error {
	return []func(context.Context, []plan.TopicStep, bool, outcomes) error{t.createTopics, t.addPartitions, t.alterSettings}
}

// rehearse has the cluster check each step without taking it.
func (t *Target) rehearse(ctx context.Context, p *plan.Plan) error {
	refused := outcomes{}
	for _, phase := range t.phases() {
		if err := phase(ctx, p.Topics, true, refused); err != nil {
			return err
		}
	}
	for i := range p.Topics {
		if err := refused[p.Topics[i].Name]; err != nil {
			p.Topics[i].Refuse("the cluster refuses: %v", err)
		}
	}
	return nil
}

func (t *Target) commitToKafka(ctx context.Context, p plan.Plan) error {
	for _, phase := range t.phases() {
		refused := outcomes{}
		faults := []error{phase(ctx, p.Topics, false, refused)}
		for _, step := range p.Topics {
			if err := refused[step.Name]; err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", step.Name, err))
			}
		}
		if err := errors.Join(faults...); err != nil {
			return fmt.Errorf("the cluster failed after accepting the plan, so part of it may be in place; run the command again to finish: %w", err)
		}
	}
	return nil
}

// settle waits until the cluster reports what it was asked for, so that
// whatever runs next finds it. The changes stand even if time runs out.
func (t *Target) settle(ctx context.Context, want plan.Request) {
	ctx, cancel := context.WithTimeout(ctx, settleTime)
	defer cancel()
	for retry := time.Tick(50 * time.Millisecond); ; {
		if have, err := t.kafkaCatalog(ctx, named(want)); err == nil && !plan.Make(have, want).Changes() {
			return
		}
		select {
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}

func (t *Target) createTopics(ctx context.Context, steps []plan.TopicStep, rehearsal bool, refused outcomes) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.ValidateOnly, request.TimeoutMillis = rehearsal, adminTimeoutMillis
	defaulted := map[string]*plan.TopicStep{}
	for i, step := range steps {
		if step.Action != plan.Create {
			continue
		}
		d, topic := step.Declaration, kmsg.NewCreateTopicsRequestTopic()
		topic.Topic, topic.NumPartitions, topic.ReplicationFactor = d.Name, int32(cmp.Or(d.Partitions, -1)), int16(cmp.Or(d.Replicas, -1))
		for name, value := range d.Config {
			topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
		}
		if request.Topics = append(request.Topics, topic); d.Replicas == 0 {
			defaulted[d.Name] = &steps[i]
		}
	}
	if len(request.Topics) == 0 {
		return nil
	}
	response, err := request.RequestWith(ctx, t.kafka)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		refused.note(topic.Topic, topic.ErrorCode, topic.ErrorMessage)
		if step := defaulted[topic.Topic]; rehearsal && step != nil && topic.ReplicationFactor > 0 {
			step.CheckInSync(int(topic.ReplicationFactor), step.Declaration.Config[stream.ConfigMinInSyncReplicas])
		}
	}
	return nil
}

func (t *Target) addPartitions(ctx context.Context, steps []plan.TopicStep, rehearsal bool, refused outcomes) error {
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.ValidateOnly, request.TimeoutMillis = rehearsal, adminTimeoutMillis
	for _, step := range steps {
		if step.Action == plan.Update && step.Declaration.Partitions != 0 {
			request.Topics = append(request.Topics, kmsg.CreatePartitionsRequestTopic{Topic: step.Name, Count: int32(step.Declaration.Partitions)})
		}
	}
	if len(request.Topics) == 0 {
		return nil
	}
	response, err := request.RequestWith(ctx, t.kafka)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		refused.note(topic.Topic, topic.ErrorCode, topic.ErrorMessage)
	}
	return nil
}

func (t *Target) alterSettings(ctx context.Context, steps []plan.TopicStep, rehearsal bool, refused outcomes) error {
	request := kmsg.NewPtrIncrementalAlterConfigsRequest()
	request.ValidateOnly = rehearsal
	for _, step := range steps {
		if step.Action != plan.Update || len(step.Declaration.Config) == 0 {
			continue
		}
		resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: step.Name}
		for name, value := range step.Declaration.Config {
			resource.Configs = append(resource.Configs, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Op: kmsg.IncrementalAlterConfigOpSet, Value: &value})
		}
		request.Resources = append(request.Resources, resource)
	}
	if len(request.Resources) == 0 {
		return nil
	}
	response, err := request.RequestWith(ctx, t.kafka)
	if err != nil {
		return err
	}
	for _, resource := range response.Resources {
		refused.note(resource.ResourceName, resource.ErrorCode, resource.ErrorMessage)
	}
	return nil
}
