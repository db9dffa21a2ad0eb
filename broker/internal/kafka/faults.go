package kafka

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/fault"
	"github.com/rivulet-streams/rivulet/stream"
)

// Serves reports whether the server answers a kind of request.
func (s *Server) Serves(key kmsg.Key) bool { return s.apis[key] != nil }

// dispatch handles a decoded call, as far as the faults allow. An error ends the
// connection, once the calls before this one have been answered.
func (c *call) dispatch() (err error) {
	faults := c.server.core.Faults()
	tried := faults.Newest()
	if !faults.Armed() && len(c.gaps) == 0 {
		c.api.handle(c)
	} else if tried, err = c.misbehave(0); err != nil {
		return err
	}
	// A fetch that was waiting when a rule came must not slip messages past it.
	// One that has a finish has been refused already.
	if fetch, isFetch := c.request.(*kmsg.FetchRequest); isFetch && faults.Newest() > tried && c.finish == nil {
		if c.ctx.disarm(); c.release != nil {
			c.release()
		}
		fetch.MaxWaitMillis = 0
		c.response, c.responseSize, c.runs, c.release = fetch.ResponseKind(), 0, nil, nil
		_, err = c.misbehave(tried)
	}
	return err
}

// misbehave handles the call under the rules whose ids are above after, and returns the last id.
func (c *call) misbehave(after int) (tried int, _ error) {
	// An outage must also stop the requests that had already been read.
	if err := c.life.Err(); err != nil {
		return 0, err
	}
	parts := c.parts()
	plan := c.server.core.Faults().Fire(after, c.api.key, c.session.ClientID, parts)
	for _, rule := range plan.Delays {
		if err := c.delay(rule); err != nil {
			return 0, err
		}
	}
	for _, id := range plan.Rebalance {
		c.server.core.RebalanceGroup(id)
	}
	switch cut := plan.Cut; {
	case cut == nil:
		c.handleExcept(parts)
		return plan.Newest, nil
	case cut.DropReply:
		c.handleExcept(parts)
		c.withhold()
	case cut.BlackHole:
		c.swallow(cut)
	}
	return 0, errHungUp
}

func (c *call) parts() []fault.Part {
	names := c.session.Resolver()
	return fault.Parts(c.request, func(name string, id [16]byte) stream.Topic {
		// A topic that cannot be made out matches no rule that names one.
		name, _ = c.topicName(name == "", id, name)
		topic, _ := names.Topic(name)
		return topic
	})
}

// delay outlasts a client that gives up, as the work of a slow broker does.
func (c *call) delay(rule *fault.Rule) error {
	if err := c.answer(); err != nil {
		return err
	}
	timer := time.NewTimer(rule.Delay)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-rule.Life().Done():
	case <-c.life.Done():
	}
	if errors.Is(context.Cause(rule.Life()), fault.ErrSwept) {
		return errHungUp
	}
	return c.life.Err()
}

// withhold has the call completed in its turn, and its response thrown away.
func (c *call) withhold() {
	c.afterFinish(func() { c.response = nil })
	c.pending = append(c.pending, c)
}

// swallow reads until the client leaves or the rule ends. Replies keep their
// order, so after one that is missing there can be no more.
func (c *call) swallow(rule *fault.Rule) {
	if c.answer() != nil {
		return
	}
	c.in.release()
	defer context.AfterFunc(rule.Life(), c.hangUp)()
	_, _ = io.Copy(io.Discard, c.socket)
}

func (c *call) afterFinish(then func()) {
	first := c.finish
	c.finish = func() {
		if first != nil {
			first()
		}
		then()
	}
}

// handleExcept handles the request without the parts that are to be refused.
func (c *call) handleExcept(parts []fault.Part) {
	produce, isProduce := c.request.(*kmsg.ProduceRequest)
	if isProduce {
		c.keepSequence(produce, parts)
	}
	if !slices.ContainsFunc(parts, func(p fault.Part) bool { return p.Err != nil }) {
		c.api.handle(c)
		return
	}
	if fetch, isFetch := c.request.(*kmsg.FetchRequest); isFetch {
		// A fetch that has an error to report does not wait.
		fetch.MaxWaitMillis = 0
	}
	left, addRefusals := fault.Refuse(c.request, parts, c.explain)
	// Metadata names the broker, whatever becomes of its topics.
	if left || c.api.key == kmsg.Metadata {
		c.api.handle(c)
	}
	c.afterFinish(func() {
		if isProduce && produce.Acks == 0 {
			c.response, c.last = nil, true
		} else if c.response != nil {
			addRefusals(c.response)
		}
	})
}
