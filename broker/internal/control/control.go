// Package control serves the test controls over HTTP.
package control

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
	"github.com/rivulet-streams/rivulet/broker/internal/web"
	"github.com/rivulet-streams/rivulet/stream"
)

const maxBody = 64 << 10

// Mount adds the routes to mux. Each runs as the session that session returns
// for its request.
func Mount(mux *http.ServeMux, session func(*http.Request) *core.Session) {
	mux.HandleFunc("GET /api/clock", func(w http.ResponseWriter, r *http.Request) {
		clock, err := session(r).Clock()
		web.Respond(w, clock, err)
	})
	mux.HandleFunc("POST /api/clock/advance", func(w http.ResponseWriter, r *http.Request) {
		var body struct{ By stream.Duration }
		if err := json.NewDecoder(io.LimitReader(r.Body, maxBody)).Decode(&body); err != nil && !errors.Is(err, io.EOF) {
			web.Respond(w, nil, stream.Errorf(stream.ErrInvalid, "reading the request: %v", err))
			return
		}
		clock, err := session(r).AdvanceClock(r.Context(), time.Duration(body.By))
		web.Respond(w, clock, err)
	})
}
