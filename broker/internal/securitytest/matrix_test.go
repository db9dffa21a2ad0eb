package securitytest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/internal/users/userstest"
	"github.com/rivulet-streams/rivulet/stream"
)

// The callers are named for what they hold. Besides them, the user who started
// the broker holds nothing, and so shows that there is no superuser.
const (
	producers    = "produce copy admin+copy"
	consumers    = "consume copy admin+copy"
	topicKeepers = "topic copy admin+copy"
	admins       = "admin admin+copy"
	groupAdmins  = "consume copy admin admin+copy"
	copiers      = "copy admin+copy"
	replicators  = "admin+copy"
	holders      = "produce consume topic copy admin admin+copy"
)

// grants uses every kind of term. The user "setup" builds the scenes.
var grants = stream.Permissions{
	stream.ProducePerm: "u:produce",
	stream.ConsumePerm: "g:readers & !g:barred",
	stream.TopicPerm:   "r:keeper",
	stream.CopyPerm:    "u:setup | g:copiers",
	stream.AdminPerm:   "u:setup | r:boss",
}

var cast = []stream.Identity{
	{User: "setup"},
	{User: "none", Groups: []string{"readers", "barred", "boss"}, Roles: []string{"copiers"}},
	{User: "produce"},
	{User: "consume", Groups: []string{"readers"}},
	{User: "topic", Roles: []string{"keeper"}},
	{User: "copy", Groups: []string{"copiers"}},
	{User: "admin", Roles: []string{"boss"}},
	{User: "admin+copy", Groups: []string{"copiers"}, Roles: []string{"boss"}},
}

// operation is a row of the matrix. It returns nil, an error that is
// [stream.ErrDenied], or else an error that fails the test.
type operation struct {
	name, allowed string
	run           func(caller, *scene) error
}

type caller struct {
	name   string
	ctx    context.Context
	config client.Config
	admin  *client.Admin
	kafka  *kgo.Client
}

// scene is a stream with one topic, which holds a message and a group's cursor.
type scene struct {
	setup       caller
	path, group string
	// topic is the full name, and plain the one that a topic map leads there.
	topic, plain string
	topicID      [16]byte
}

func TestPermissionMatrix(t *testing.T) {
	for door, operations := range map[string][]operation{
		"kafka":     kafkaOperations(),
		"client":    clientOperations(),
		"maprcli":   commandOperations(byMaprcli),
		"REST GET":  commandOperations(byREST("GET")),
		"REST POST": commandOperations(byREST("POST")),
		"api":       apiOperations(),
	} {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			config := broker.Config{Users: userstest.File(t, cast...)}
			for i := range len(operations) * len(cast) {
				config.TopicMaps = append(config.TopicMaps, sceneName(i)+"*:/"+sceneName(i))
			}
			b := serve(t, config)
			join := func(name string, config client.Config) caller {
				return caller{name, t.Context(), config, adminOf(t, config), kafkaOf(t, config)}
			}
			var callers []caller
			for _, who := range cast {
				// The host's password spares a slow hash for each caller.
				callers = append(callers, join(who.User, b.as(who.User, b.ClientConfig().Password)))
			}
			stage := &stage{setup: callers[0], callers: append(callers[1:], join("starter", b.ClientConfig()))}
			for _, op := range operations {
				t.Run(op.name, func(t *testing.T) { stage.play(t, op) })
			}
		})
	}
}

type stage struct {
	setup   caller
	callers []caller
	scenes  int
}

func (st *stage) play(t *testing.T, op operation) {
	ctx := within(t)
	st.setup.ctx = ctx
	isAllowed := func(c caller) bool { return slices.Contains(strings.Fields(op.allowed), c.name) }
	s := st.newScene(t)
	before := s.state()
	for _, c := range st.callers {
		if c.ctx = ctx; !isAllowed(c) {
			if err := op.run(c, s); !errors.Is(err, stream.ErrDenied) {
				t.Errorf("%s got %.300v, want a denial", c.name, err)
			}
		}
	}
	if after := s.state(); after != before {
		t.Errorf("denied callers changed\n%s\nto\n%s", before, after)
	}
	// What everyone with a permission may do changes nothing, so they share a scene.
	for _, c := range st.callers {
		if c.ctx = ctx; isAllowed(c) {
			if op.allowed != holders {
				s = st.newScene(t)
			}
			if err := op.run(c, s); err != nil {
				t.Errorf("%s got %.300v, want success", c.name, err)
			}
		}
	}
}

func sceneName(i int) string { return fmt.Sprintf("scene%03d", i) }

func (st *stage) newScene(t *testing.T) *scene {
	name := sceneName(st.scenes)
	st.scenes++
	s := &scene{setup: st.setup, path: "/" + name, topic: "/" + name + ":" + name, plain: name, group: name + "-readers"}
	check(t, s.setup.admin.CreateStream(s.setup.ctx, s.path, stream.Options{Permissions: grants}))
	check(t, s.setup.admin.CreateTopic(s.setup.ctx, s.path, s.plain, stream.TopicOptions{}))
	s.topicID = must(s.setup.send(metadataOf(s.topic))).(*kmsg.MetadataResponse).Topics[0].TopicID
	check(t, s.setup.ask(produceTo(s.topic, s.topicID)))
	check(t, s.setup.ask(commitIn(s, 0)))
	return s
}

// state describes all of a scene that an operation could change.
func (s *scene) state() string {
	ctx, admin := s.setup.ctx, s.setup.admin
	configs := kmsg.DescribeConfigsRequest{Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: s.topic}}}
	return string(must(json.Marshal([]any{
		must(admin.StreamInfo(ctx, s.path)), must(admin.Partitions(ctx, s.path, s.plain)),
		must(admin.Cursors(ctx, s.path, stream.Filter{})), must(s.setup.send(&configs)),
	})))
}

// shows turns a listing, which leaves out what it may not show, into an outcome.
func shows(listing any, err error, wanted string) error {
	if err == nil && !strings.Contains(string(must(json.Marshal(listing))), wanted) {
		return stream.ErrDenied
	}
	return err
}
