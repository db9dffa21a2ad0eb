package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
)

const (
	maxInstances = 1000
	maxNameBytes = 255
	// defaultWait is MapR's consumer.request.timeout.ms.
	defaultWait = time.Second
)

// instanceKey includes the user, so that nobody can reach, or learn of, another's instance.
type instanceKey struct{ user, group, name string }

type settings struct {
	format     format
	version    string
	reset      resetPolicy
	autoCommit bool
	minBytes   int64
	wait       time.Duration
}

// resetPolicy says where to read a partition that has no usable cursor.
type resetPolicy string

const (
	fromEarliest resetPolicy = "earliest"
	fromLatest   resetPolicy = "latest"
	fromNowhere  resetPolicy = "none"
)

// instance is a consumer. Its mutex is taken before the proxy's, and is not held
// while a request waits for messages.
type instance struct {
	instanceKey
	settings
	proxy *Proxy
	// reading admits one read at a time.
	reading chan struct{}
	// nudge makes the keeper look again.
	nudge chan struct{}

	mu sync.Mutex
	// session is that of the latest request, so it follows the user's groups and roles.
	session  *core.Session
	requests int
	lastUsed time.Time
	ended    bool
	// member is nil unless the instance has subscribed.
	member    *member
	positions map[place]*position
	// turn says which partition is read first, so that none is starved.
	turn int
	// interrupt ends the wait of the read in progress, which then looks again.
	interrupt context.CancelFunc
}

// setting is a value that callers write with or without quotes.
type setting string

func (s *setting) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = setting(data)
	return nil
}

func (s setting) or(otherwise string) string { return strings.ToLower(cmp.Or(string(s), otherwise)) }

type instanceRequest struct {
	ID, Name   string
	Format     setting
	Reset      setting `json:"auto.offset.reset"`
	AutoCommit setting `json:"auto.commit.enable"`
	MinBytes   setting `json:"fetch.min.bytes"`
	Wait       setting `json:"consumer.request.timeout.ms"`
}

func (r instanceRequest) settings() (s settings, err error) {
	if s.format = format(r.Format.or("binary")); !s.format.known() {
		return s, badConfig.because("format is %.40q; use binary or json", r.Format)
	}
	switch r.Reset.or("latest") {
	case "earliest", "smallest":
		s.reset = fromEarliest
	case "latest", "largest":
		s.reset = fromLatest
	case "none":
		s.reset = fromNowhere
	default:
		return s, badConfig.because("auto.offset.reset is %.40q; use earliest, latest or none", r.Reset)
	}
	if s.autoCommit, err = strconv.ParseBool(r.AutoCommit.or("true")); err != nil {
		return s, badConfig.because("auto.commit.enable is %.40q; use true or false", r.AutoCommit)
	}
	if s.minBytes, err = strconv.ParseInt(r.MinBytes.or("1"), 10, 32); err != nil {
		return s, badConfig.because("fetch.min.bytes is %.40q, which is not a number of bytes", r.MinBytes)
	}
	millis, err := strconv.ParseInt(r.Wait.or("-1"), 10, 32)
	if err != nil {
		return s, badConfig.because("consumer.request.timeout.ms is %.40q, which is not a number of milliseconds", r.Wait)
	}
	if s.wait = defaultWait; millis >= 0 {
		s.wait = time.Duration(millis) * time.Millisecond
	}
	return s, s.format.check()
}

func createInstance(c *call) (any, error) {
	var request instanceRequest
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	chosen, err := request.settings()
	if err != nil {
		return nil, err
	}
	chosen.version = c.wanted.version
	key := instanceKey{c.session.User, strings.Clone(c.PathValue("group")), cmp.Or(request.ID, request.Name, "rest-consumer-"+newUUID())}
	for _, name := range []string{key.group, key.name} {
		// A URL cannot hold the last three as a segment.
		if len(name) > maxNameBytes || strings.TrimSpace(name) == "" || name == "." || name == ".." || name == "/" {
			return nil, badConfig.because("%.40q cannot name a group or an instance: use a word of up to %d bytes", name, maxNameBytes)
		}
	}
	err = c.proxy.add(&instance{
		instanceKey: key, settings: chosen, proxy: c.proxy, reading: make(chan struct{}, 1), nudge: make(chan struct{}, 1),
		session: c.session, lastUsed: time.Now(), positions: map[place]*position{}, interrupt: func() {},
	})
	return map[string]string{
		"instance_id": key.name,
		"base_uri":    "http://" + c.Host + "/consumers/" + url.PathEscape(key.group) + "/instances/" + url.PathEscape(key.name),
	}, err
}

func newUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

func (p *Proxy) add(in *instance) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.instances[in.instanceKey] != nil {
		return nameTaken.because("Delete %q from group %q, or choose another name.", in.name, in.group)
	}
	if len(p.instances) >= maxInstances {
		return tooManyInstances.because("the limit is %d; delete those that are no longer used", maxInstances)
	}
	p.instances[in.instanceKey] = in
	p.keepers.Go(in.keep)
	return nil
}

func (p *Proxy) errNoInstance(key instanceKey) error {
	return noInstance.because("User %s has no instance %.80q in group %.80q; one that is idle for %v is deleted.", key.user, key.name, key.group, p.IdleTimeout)
}

// using runs handle on the instance that the path names, which cannot expire meanwhile.
func using(handle func(*call, *instance) (any, error)) handler {
	return func(c *call) (any, error) {
		key := instanceKey{c.session.User, c.PathValue("group"), c.PathValue("instance")}
		c.proxy.mu.Lock()
		in := c.proxy.instances[key]
		c.proxy.mu.Unlock()
		if in == nil {
			return nil, c.proxy.errNoInstance(key)
		}
		in.mu.Lock()
		in.session = c.session
		in.requests++
		in.mu.Unlock()
		defer func() {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.requests--
			in.lastUsed = time.Now()
		}()
		return handle(c, in)
	}
}

// locked runs f under the mutex, unless the instance has ended.
func (in *instance) locked(f func() error) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.ended {
		return in.proxy.errNoInstance(in.instanceKey)
	}
	return f()
}

func deleteInstance(_ *call, in *instance) (any, error) { return nil, in.locked(in.end) }

// end deletes the instance, even if its last commit fails.
func (in *instance) end() error {
	err := in.release()
	in.ended = true
	in.wakeKeeper()
	in.proxy.mu.Lock()
	defer in.proxy.mu.Unlock()
	delete(in.proxy.instances, in.instanceKey)
	return err
}

func (in *instance) wakeKeeper() {
	select {
	case in.nudge <- struct{}{}:
	default:
	}
}

// keep sends the instance's heartbeats, and ends it when it is idle or the proxy closes.
func (in *instance) keep() {
	for pause, alive := in.tend(); alive; pause, alive = in.tend() {
		select {
		case <-time.After(pause):
		case <-in.nudge:
		case <-in.proxy.ctx.Done():
		}
	}
}

func (in *instance) tend() (pause time.Duration, alive bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if pause = in.proxy.IdleTimeout; in.requests == 0 {
		pause -= time.Since(in.lastUsed)
	}
	switch {
	case in.ended:
	case pause <= 0 || in.proxy.ctx.Err() != nil:
		in.report(in.end())
	case in.member != nil:
		// The next read meets the same refusal, and has a caller to tell.
		_ = in.heartbeat()
		pause = min(pause, in.member.interval)
	}
	return pause, !in.ended
}

// report logs a failure that no request is waiting to hear of.
func (in *instance) report(err error) {
	if err != nil {
		in.session.Refused("REST proxy", err)
	}
}
