// Package plan compares declared topics with those that exist. It says what
// would change, what that would cost, and what cannot be done. The rules are
// the same for Rivulet and for a Kafka cluster, and no plan deletes anything.
package plan

import (
	"fmt"
	"slices"

	"github.com/rivulet-streams/rivulet/stream"
)

// Request is what should exist. Whatever it does not mention stays as it is.
type Request struct {
	Streams []stream.PathDeclaration
	Topics  []Topic
}

// Topic is a declared topic.
type Topic struct {
	stream.Declaration
	// Source says where it was declared, such as "topics.yaml:12".
	Source string
}

// Action is what happens to a stream or topic.
type Action string

// The actions.
const (
	Create    Action = "create"
	Update    Action = "update"
	Unchanged Action = "unchanged"
)

// Change is one setting's move. From is empty for something new.
type Change struct {
	Setting string `json:"setting"`
	From    string `json:"from,omitempty"`
	To      string `json:"to"`
}

// Step is the part of a plan that concerns one stream or topic.
type Step struct {
	// Name is a stream's path, or a topic's name as the catalog has it.
	Name    string   `json:"name"`
	Action  Action   `json:"action"`
	Source  string   `json:"source,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	Advice  []string `json:"advice,omitempty"`
	// Drops says how the step would lose stored messages.
	Drops []string `json:"drops,omitempty"`
	// Refusals say why the step cannot be taken.
	Refusals []string `json:"refusals,omitempty"`
}

// StreamStep is a [Step] with the options that carry it out.
type StreamStep struct {
	Step
	Options stream.Options `json:"-"`
}

// TopicStep is a [Step] with the declaration that carries it out. For an
// update, the declaration holds only what changes.
type TopicStep struct {
	Step
	Declaration stream.Declaration `json:"-"`
	// Grows is set where a topic that holds messages gains partitions, so that
	// its keys are worth counting with a [KeyCounter].
	Grows bool      `json:"-"`
	Keys  *KeyMoves `json:"keys,omitempty"`
}

// Plan is the steps that lead from a catalog to a request.
type Plan struct {
	Streams []StreamStep `json:"streams"`
	Topics  []TopicStep  `json:"topics"`
}

// Make plans a request. It lists every declared topic, and the streams that
// are declared or missing.
func Make(have stream.Catalog, want Request) Plan {
	p := planner{
		Plan:    Plan{Streams: []StreamStep{}, Topics: []TopicStep{}},
		have:    have,
		stored:  have.ByName(),
		streams: map[stream.Path]stream.Settings{},
		planned: map[string]Topic{},
		metrics: map[string]string{},
	}
	for _, t := range have.Topics {
		p.metrics[metricName(t.Name)] = t.Name
	}
	for _, d := range want.Streams {
		p.planStream(d)
	}
	for _, t := range want.Topics {
		p.planTopic(t)
	}
	p.checkUndeclared()
	return p.Plan
}

type planner struct {
	Plan
	have   stream.Catalog
	stored map[string]stream.StoredTopic
	// streams holds the settings that the planned streams will have.
	streams map[stream.Path]stream.Settings
	planned map[string]Topic
	// metrics maps each topic's name in Kafka's metrics to its own.
	metrics map[string]string
}

// steps returns the streams' steps, then the topics'.
func (p Plan) steps() []Step {
	var steps []Step
	for _, s := range p.Streams {
		steps = append(steps, s.Step)
	}
	for _, t := range p.Topics {
		steps = append(steps, t.Step)
	}
	return steps
}

// Changes reports whether there is anything to do.
func (p Plan) Changes() bool {
	return slices.ContainsFunc(p.steps(), func(s Step) bool { return s.Action != Unchanged })
}

// Drops reports whether the plan would lose stored messages.
func (p Plan) Drops() bool {
	return slices.ContainsFunc(p.steps(), func(s Step) bool { return len(s.Drops) > 0 })
}

// Refusals returns each reason that the plan cannot be carried out, with its place.
func (p Plan) Refusals() []string {
	var refusals []string
	for _, s := range p.steps() {
		for _, why := range s.Refusals {
			if why = s.Name + ": " + why; s.Source != "" {
				why = s.Source + ": " + why
			}
			refusals = append(refusals, why)
		}
	}
	return refusals
}

// advise adds a remark that does not stop the plan.
func (s *Step) advise(format string, args ...any) {
	s.Advice = append(s.Advice, fmt.Sprintf(format, args...))
}

// refuse adds a reason that the step cannot be taken.
func (s *Step) refuse(format string, args ...any) {
	s.Refusals = append(s.Refusals, fmt.Sprintf(format, args...))
}

func (s *Step) change(setting, from, to string) {
	s.Changes = append(s.Changes, Change{setting, from, to})
	if s.Action == Unchanged {
		s.Action = Update
	}
}
