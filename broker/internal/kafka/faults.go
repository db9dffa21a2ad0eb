package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/batch"
	"github.com/rivulet-streams/rivulet/broker/internal/fault"
	"github.com/rivulet-streams/rivulet/stream"
)

// Serves reports whether the server answers a kind of request.
func (s *Server) Serves(key kmsg.Key) bool { return s.apis[key] != nil }

// dispatch handles a decoded call, as far as the faults allow. An error ends the
// connection, once the calls before this one have been answered.
func (c *call) dispatch() error {
	faults := c.server.core.Faults()
	if !faults.Armed() && len(c.gaps) == 0 {
		c.api.handle(c)
		return nil
	}
	// An outage must also stop the requests that had already been read.
	if err := c.life.Err(); err != nil {
		return err
	}
	parts := c.parts()
	plan := faults.Fire(c.api.key, c.session.ClientID, parts)
	for _, rule := range plan.Delays {
		if err := c.delay(rule); err != nil {
			return err
		}
	}
	for _, id := range plan.Rebalance {
		c.server.core.RebalanceGroup(id)
	}
	switch cut := plan.Cut; {
	case cut == nil:
		c.handleExcept(parts)
		return nil
	case cut.DropReply:
		c.handleExcept(parts)
		c.withhold()
	case cut.BlackHole:
		c.swallow(cut)
	}
	return errHungUp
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

// gaps holds, for each idempotent producer and partition, the first batch that a
// fault has refused and that has not come again.
type gaps map[writer]batch.Producer

type writer struct {
	id        int64
	topic     stream.Topic
	partition int32
}

// keepSequence refuses the batches that were sent behind a refused one. A
// partition does that itself, unless it has yet to hear from their producer.
func (c *call) keepSequence(req *kmsg.ProduceRequest, parts []fault.Part) {
	next := 0
	for _, t := range req.Topics {
		for i, p := range t.Partitions {
			if b := batch.Batch(p.Records); req.Version >= 3 && len(b) >= batch.HeaderSize && b.ProducerID() >= 0 {
				c.checkGap(b, &parts[next+i])
			}
		}
		next += max(len(t.Partitions), 1)
	}
}

func (c *call) checkGap(b batch.Batch, part *fault.Part) {
	who := writer{b.ProducerID(), part.Topic, part.Partition}
	missing, open := c.gaps[who]
	switch behind := open && missing.Epoch == b.ProducerEpoch() && missing.BaseSequence < b.BaseSequence(); {
	case behind && part.Err == nil:
		part.Err = fmt.Errorf("%w: producer %d sent sequence number %d where %d was next", kerr.OutOfOrderSequenceNumber, who.id, b.BaseSequence(), missing.BaseSequence)
	case part.Err == nil:
		delete(c.gaps, who)
	case !behind:
		if c.gaps == nil {
			c.gaps = gaps{}
		}
		c.gaps[who] = batch.Producer{Epoch: b.ProducerEpoch(), BaseSequence: b.BaseSequence()}
	}
}
