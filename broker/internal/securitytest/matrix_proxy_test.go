package securitytest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/internal/users/userstest"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestPermissionMatrixOfTheProxyAndMetrics(t *testing.T) {
	t.Parallel()
	b := serve(t, broker.Config{Users: userstest.File(t, cast...), RESTProxy: freePort})
	var callers []caller
	for _, who := range append(cast, stream.Identity{User: b.ClientConfig().User}) {
		config := b.as(who.User, b.ClientConfig().Password)
		callers = append(callers, caller{who.User, t.Context(), config, adminOf(t, config), kafkaOf(t, config)})
	}
	stage := &stage{setup: callers[0], callers: callers[1:]}
	for _, op := range proxyOperations(b.Status().RESTProxy) {
		t.Run(op.name, func(t *testing.T) { stage.play(t, op) })
	}

	stranger := b.as("", "")
	for target, want := range map[string]int{
		b.Status().RESTProxy + "/topics": http.StatusUnauthorized,
		b.Status().HTTP + "/metrics":     http.StatusUnauthorized,
		b.Status().HTTP + "/healthz":     http.StatusOK,
	} {
		if stranger.URL = target; call(t.Context(), stranger, "GET", "", "").status != want {
			t.Errorf("with no login, %s does not answer %d", target, want)
		}
	}
}

func proxyOperations(proxy string) []operation {
	// ask sends requests written "METHOD /path BODY", until one fails.
	ask := func(lines ...string) func(caller, *scene) error {
		return func(c caller, s *scene) error {
			c.config.URL = proxy
			fill := strings.NewReplacer(
				"$URL", "/topics/"+url.PathEscape(s.topic), "$STREAM", url.PathEscape(s.path), "$PATH", s.path, "$TOPIC", s.topic, "$GROUP", s.group,
				"$PLACE", `"topic": "`+s.topic+`", "partition": 0`, "$INSTANCE", "/consumers/"+s.group+"/instances/i",
			)
			for _, line := range lines {
				method, rest, _ := strings.Cut(fill.Replace(line), " ")
				path, body, _ := strings.Cut(rest, " ")
				r := call(c.ctx, c.config, method, path, body)
				var refusal struct {
					Code int `json:"error_code"`
				}
				if json.Unmarshal([]byte(r.body), &refusal) == nil && refusal.Code == 403001 && r.status == http.StatusForbidden {
					return stream.ErrDenied
				} else if r.status > http.StatusNoContent || strings.Contains(r.body, `"error":"`) {
					return fmt.Errorf("%s: %d %s", line, r.status, r.body)
				}
			}
			return nil
		}
	}
	consume := func(lines ...string) func(caller, *scene) error {
		return func(c caller, s *scene) error {
			return cmp.Or(ask(`POST /consumers/$GROUP {"name": "i"}`)(c, s), ask(lines...)(c, s), ask("DELETE $INSTANCE")(c, s))
		}
	}
	scrape := func(name func(*scene) string) func(caller, *scene) error {
		return func(c caller, s *scene) error {
			return shows(call(c.ctx, c.config, "GET", "/metrics", "").body, nil, name(s))
		}
	}
	const read = "GET $INSTANCE/records?timeout=0"
	return []operation{
		{"list topics", holders, ask("GET /streams/$STREAM/topics")},
		{"describe a topic", holders, ask("GET $URL")},
		{"list partitions", holders, ask("GET $URL/partitions")},
		{"partition offsets", holders, ask("GET $URL/partitions/0/offsets")},
		{"publish", producers, ask(`POST $URL {"records": [{}]}`)},
		{"publish to a new topic", producers, ask(`POST $URL-new {"records": [{}]}`)},
		{"publish to a partition", producers, ask(`POST $URL/partitions/0 {"records": [{}]}`)},
		{"messages", consumers, ask("GET $URL/partitions/0/messages?offset=0")},
		{"subscribe", consumers, consume(`POST $INSTANCE/subscription {"topics": ["$TOPIC"]}`, read)},
		{"subscribe to a pattern", consumers, consume(`POST $INSTANCE/subscription {"topic_pattern": "$PATH:.*"}`, read)},
		{"assign", consumers, consume(`POST $INSTANCE/assignments {"partitions": [{$PLACE}]}`, read)},
		{"read in version 1", consumers, consume("GET $INSTANCE$URL")},
		{"commit", consumers, consume(`POST $INSTANCE/offsets {"offsets": [{$PLACE, "offset": 0}]}`)},
		{"committed offsets", holders, consume(`GET $INSTANCE/offsets {"partitions": [{$PLACE}]}`)},
		{"a stream's metrics", holders, scrape(func(s *scene) string { return s.plain })},
		{"a group's metrics", holders, scrape(func(s *scene) string { return s.group })},
	}
}
