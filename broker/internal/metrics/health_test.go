package metrics_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/rivulet-streams/rivulet/broker/internal/metrics"
	"github.com/rivulet-streams/rivulet/broker/internal/store"
)

func TestAFullDiskIsUnhealthyAndCanStillBeScraped(t *testing.T) {
	var full atomic.Bool
	disk := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if full.Load() && op.Kind.ReadOrWrite() == errorfs.OpIsWrite && strings.Contains(op.Path, "journal") {
			return syscall.ENOSPC
		}
		return nil
	}))
	r := open(t, must(store.OpenOn(disk, "/")))
	check(t, r.publish("t"))
	if got := ask(metrics.Health(r.core)); got.Code != http.StatusOK || got.Body.String() != "ok\n" {
		t.Errorf("a sound broker answers %d %s", got.Code, got.Body)
	}
	full.Store(true)
	if r.publish("t") == nil {
		t.Fatal("a publish to a full disk succeeded")
	}
	if got := ask(metrics.Health(r.core)); got.Code != http.StatusServiceUnavailable {
		t.Errorf("a failed broker answers %d %s", got.Code, got.Body)
	}
	parse(t, ask(r.metrics).Body.String()).expect(t, samples{"storage_failed": 1, "topic_end_offset /default t": 1})
}
