package web

import (
	"cmp"
	"context"
	"net"
	"net/http"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
	"github.com/rivulet-streams/rivulet/stream"
)

type sessionKey struct{}

// Identify gives each request the session of its caller, for [Session] to return.
// A stated user name is believed, and an anonymous caller is the broker's owner.
func Identify(next http.Handler, c *core.Core) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth()
		user = cmp.Or(user, c.Owner())
		if err := stream.CheckUserName(user); err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		host, _, _ := net.SplitHostPort(r.RemoteAddr)
		session := c.Session(core.Caller{Identity: stream.Identity{User: user}, Host: host})
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sessionKey{}, session)))
	})
}

// Session returns the session that [Identify] gave a request.
func Session(r *http.Request) *core.Session { return r.Context().Value(sessionKey{}).(*core.Session) }
