package client

import (
	"context"
	"net/http"
	"time"

	"github.com/rivulet-streams/rivulet/internal/maprrest"
	"github.com/rivulet-streams/rivulet/stream"
)

// Controls works a Rivulet broker's test controls: its clock, faults, snapshots
// and waits. A refusal is a [*stream.Error]. It is safe for concurrent use.
type Controls struct {
	rest maprrest.Client
}

// Controls returns the test controls of a's broker. They share a's connections.
func (a *Admin) Controls() Controls { return Controls{a.rest} }

type fields map[string]any

func control[T any](ctx context.Context, c Controls, method, path string, body any) (answer T, _ error) {
	err := c.rest.API(ctx, method, "/api"+path, body, &answer)
	return answer, err
}

// Clock reads the broker's clock.
func (c Controls) Clock(ctx context.Context) (stream.Clock, error) {
	return control[stream.Clock](ctx, c, http.MethodGet, "/clock", nil)
}

// AdvanceClock moves the broker's clock forward. When it returns, TTL, compaction
// and producer id expiry have taken effect.
func (c Controls) AdvanceClock(ctx context.Context, by time.Duration) (stream.Clock, error) {
	return control[stream.Clock](ctx, c, http.MethodPost, "/clock/advance", fields{"by": stream.Duration(by)})
}
