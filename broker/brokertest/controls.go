package brokertest

import (
	"context"
	"time"

	"github.com/rivulet-streams/rivulet/stream"
)

// Day is a unit for [Broker.Advance].
const Day = 24 * time.Hour

// Now returns the time by the broker's clock.
func (b *Broker) Now() time.Time {
	b.t.Helper()
	return must(b, "reading the clock", b.Admin().Controls().Clock).Now
}

// Advance moves the broker's clock forward. When it returns, TTL, compaction and
// producer id expiry have taken effect.
func (b *Broker) Advance(by time.Duration) {
	b.t.Helper()
	must(b, "advancing the clock", func(ctx context.Context) (stream.Clock, error) { return b.Admin().Controls().AdvanceClock(ctx, by) })
}

func must[T any](b *Broker, doing string, do func(context.Context) (T, error)) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	result, err := do(ctx)
	b.check(doing, err)
	return result
}
