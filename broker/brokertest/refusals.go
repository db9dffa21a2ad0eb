package brokertest

import (
	"context"
	"fmt"
	"log/slog"
	"testing"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

const refusalsShown = 20

func logger(t testing.TB) *slog.Logger {
	return slog.New(withoutRefusals{slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})})
}

// withoutRefusals leaves those to explainFailure, since many a test provokes them.
type withoutRefusals struct{ slog.Handler }

func (h withoutRefusals) Handle(ctx context.Context, r slog.Record) error {
	if r.Message == "refused" {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

// Refusals returns the latest requests that the broker turned down, oldest first.
func (b *Broker) Refusals() []stream.Refusal {
	b.t.Helper()
	return must(b, "listing the refusals", b.controls().Refusals)
}

// explainFailure shows what a stock client may have hidden behind a timeout.
func (b *Broker) explainFailure() {
	if !b.t.Failed() {
		return
	}
	admin, err := client.NewAdmin(b.Broker.ClientConfig())
	if err != nil {
		return
	}
	defer admin.Close()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	// A broker that the test has closed has nothing to say.
	refusals, _ := admin.Controls().Refusals(ctx)
	if len(refusals) == 0 {
		return
	}
	out := b.t.Output()
	fmt.Fprintln(out, "The broker's last refusals:")
	for _, r := range refusals[max(len(refusals)-refusalsShown, 0):] {
		fmt.Fprintf(out, "  %dx %s by client %q as %s: %s\n", r.Count, r.Request, r.Client, r.User, r.Cause)
		if r.Fix != "" {
			fmt.Fprintf(out, "     to fix it, run: %s\n", r.Fix)
		}
	}
}
