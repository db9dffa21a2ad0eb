package proxy_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
	"github.com/rivulet-streams/rivulet/broker/internal/proxy"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
	"github.com/rivulet-streams/rivulet/stream"
)

// direct calls a handler with no socket, so that time can be simulated.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	d.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

func TestAnInstanceStaysInItsGroupUntilItIsIdleForFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := must(core.Open(must(store.OpenMemory()), core.Config{Owner: "mapr", Logger: slog.New(slog.DiscardHandler)}))
		defer c.Close()
		p := proxy.New(c, proxy.Config{})
		defer p.Close()
		session := c.Session(core.Caller{Identity: stream.Identity{User: "mapr"}})
		client := &http.Client{Transport: direct{p.Handler(func(*http.Request) *core.Session { return session })}}
		s := site{t: t, client: client, base: "http://proxy.invalid", header: http.Header{"Content-Type": {jsonV2}}}
		members := func() int { return len(must(session.Assignments(t.Context(), "/default", stream.Filter{}))) }

		consumer := s.subscriber(fromStart, "t")
		<-time.After(4 * time.Minute)
		// The timeout passes during this request.
		consumer.do("GET /records?timeout=120000").is(`[]`)
		s.do(`POST /topics/t {"records": [{"value": 1}]}`)
		consumer.reads("1")
		if <-time.After(5*time.Minute - time.Second); members() != 1 {
			t.Error("the instance left early")
		}
		if <-time.After(2 * time.Second); members() != 0 {
			t.Error("the instance is still in its group")
		}
		consumer.do("GET /records").fails(404, 40403, "idle for 5m")
		if cursors := must(session.Cursors(t.Context(), "/default", stream.Filter{})); len(cursors) != 1 || cursors[0].Committed != 1 {
			t.Errorf("it left the cursors %v", cursors)
		}
	})
}
