package proxy_test

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	v2     = "application/vnd.kafka.v2+json"
	jsonV2 = "application/vnd.kafka.json.v2+json"
	// one has one partition and three has three. Both are in the stream /s.
	one, three = "/topics/%2Fs%3Aone", "/topics/%2Fs%3Athree"
	onlyOne    = `{"partitions": [{"topic": "/s:one", "partition": 0}]}`
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a URL of a broker's proxy, with the headers to send there.
type site struct {
	*brokertest.Broker
	t      testing.TB
	client *http.Client
	base   string
	header http.Header
}

func start(t testing.TB, options ...brokertest.Option) site {
	b := brokertest.New(t, append(options, func(c *broker.Config) { c.RESTProxy = "127.0.0.1:0" })...)
	b.CreateStream("/s", stream.Options{})
	check(t, b.Admin().CreateTopic(t.Context(), "/s", "one", stream.TopicOptions{}))
	check(t, b.Admin().CreateTopic(t.Context(), "/s", "three", stream.TopicOptions{Partitions: new(3)}))
	client := &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	t.Cleanup(client.CloseIdleConnections)
	return site{b, t, client, b.Status().RESTProxy, http.Header{"Content-Type": {jsonV2}}}
}

func (s site) with(name, value string) site {
	s.header = s.header.Clone()
	s.header.Set(name, value)
	return s
}

type reply struct {
	t      testing.TB
	asked  string
	status int
	header http.Header
	body   string
}

// do sends a request written "METHOD /path BODY".
func (s site) do(line string) reply {
	method, rest, _ := strings.Cut(line, " ")
	path, body, _ := strings.Cut(rest, " ")
	request := must(http.NewRequest(method, s.base+path, strings.NewReader(body)))
	request.Header = s.header.Clone()
	response := must(s.client.Do(request))
	defer response.Body.Close()
	return reply{s.t, line, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (r reply) into(v any) {
	r.t.Helper()
	if r.status != http.StatusOK || json.Unmarshal([]byte(r.body), v) != nil {
		r.t.Fatalf("%.200s gave %d %.300s", r.asked, r.status, r.body)
	}
}

// is compares the answer with JSON, or with "" for no content.
func (r reply) is(want string) {
	r.t.Helper()
	if want == "" && r.status == http.StatusNoContent {
		return
	}
	var got, wanted any
	if r.into(&got); json.Unmarshal([]byte(want), &wanted) != nil || !reflect.DeepEqual(got, wanted) {
		r.t.Fatalf("%.200s gave\n%swant\n%s", r.asked, r.body, want)
	}
}

func (r reply) fails(status, code int, mention string) {
	r.t.Helper()
	var got struct {
		Code    int `json:"error_code"`
		Message string
	}
	if json.Unmarshal([]byte(r.body), &got) != nil || r.status != status || got.Code != code || !strings.Contains(got.Message, mention) {
		r.t.Errorf("%.200s gave %d %.300s, want %d with code %d and %q", r.asked, r.status, r.body, status, code, mention)
	}
}

// consumer makes an instance in the group g, and returns its URL.
func (s site) consumer(settings string) site {
	s.t.Helper()
	var made struct {
		URI string `json:"base_uri"`
	}
	s.do("POST /consumers/g " + settings).into(&made)
	s.base = made.URI
	return s
}

const fromStart = `{"format": "json", "auto.offset.reset": "earliest"}`

func (s site) subscriber(settings, topic string) site {
	s.t.Helper()
	c := s.consumer(settings)
	c.do(`POST /subscription {"topics": ["` + topic + `"]}`).is("")
	return c
}

// values lists the values in an answer, with spaces between them.
func (r reply) values() string {
	r.t.Helper()
	var records []struct{ Value json.RawMessage }
	r.into(&records)
	var values []string
	for _, record := range records {
		values = append(values, string(record.Value))
	}
	return strings.Join(values, " ")
}

func (s site) reads(want string) {
	s.t.Helper()
	if got := s.do("GET /records?timeout=0").values(); got != want {
		s.t.Fatalf("read %q, want %q", got, want)
	}
}

func (s site) cursor(topic string) int64 {
	var sum int64
	for _, cursor := range must(s.Admin().Cursors(s.t.Context(), "/s", stream.Filter{Group: "g", Topic: topic})) {
		sum += cursor.Committed
	}
	return sum
}

func (s site) assignments() []stream.Assignment {
	return must(s.Admin().Assignments(s.t.Context(), "/s", stream.Filter{}))
}

// await is for what the broker announces to nobody.
func await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); <-time.After(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for " + what)
		}
	}
}
