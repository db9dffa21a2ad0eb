package web

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/rivulet-streams/rivulet/stream"
)

// Refusal returns err in the form that travels to clients.
func Refusal(err error) *stream.Error {
	if refusal, ok := errors.AsType[*stream.Error](err); ok {
		return refusal
	}
	return stream.Errorf(stream.ErrUnavailable, "%v", err)
}

// Respond answers a request under /api/ with the JSON of body, or of err's [Refusal].
func Respond(w http.ResponseWriter, body any, err error) {
	status := http.StatusOK
	if err != nil {
		refusal := Refusal(err)
		switch body, status = refusal, http.StatusBadRequest; refusal.Kind {
		case stream.ErrDenied:
			status = http.StatusForbidden
		case stream.ErrUnavailable:
			status = http.StatusServiceUnavailable
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the caller has gone.
}
