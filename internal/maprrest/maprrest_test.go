package maprrest_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rivulet-streams/rivulet/internal/maprrest"
	"github.com/rivulet-streams/rivulet/stream"
)

func serve(t *testing.T, handler http.HandlerFunc) maprrest.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return maprrest.Client{HTTP: server.Client(), URL: server.URL}
}

func roundTrip[Wire interface{ Value() T }, T any](t *testing.T, convert func(T) Wire, values ...T) {
	t.Helper()
	records, err := maprrest.Records(values, convert)
	if err != nil {
		t.Fatal(err)
	}
	body, err := maprrest.Succeeded(records).Encode()
	if err != nil {
		t.Fatal(err)
	}
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) })
	if got, err := maprrest.List[Wire](t.Context(), c, "list", nil); err != nil || !reflect.DeepEqual(got, values) {
		t.Errorf("read %+v, %v\nwant %+v\nfrom %s", got, err, values, body)
	}
}

func TestValuesSurviveTheEnvelope(t *testing.T) {
	morning, evening := time.UnixMilli(1767234605123), time.UnixMilli(1767277805123)
	sizes := stream.Sizes{Physical: 1 << 60, Logical: 2}
	settings := stream.Defaults("ana")
	settings.Permissions[stream.TopicPerm] = ""
	settings.Changelog, settings.Compact, settings.MinCompactionLag = true, true, 5

	roundTrip(t, maprrest.FromStream, stream.Info{Path: `/a": b`, Settings: settings, Sizes: sizes, Topics: 3}, stream.Info{})
	roundTrip(t, maprrest.FromTopic, stream.TopicInfo{Name: "t", Partitions: 1, Sizes: sizes, Consumers: 3, MaxLag: 4})
	roundTrip(t, maprrest.FromPartition,
		stream.PartitionInfo{ID: 1, Sizes: sizes, MaxOffset: 3, MinCommitted: 2, MinTime: morning, MaxTime: evening, FID: "1.2.3", CompactedAt: morning},
		// Producers do mistake microseconds and nanoseconds for milliseconds.
		stream.PartitionInfo{MinTime: time.UnixMilli(evening.UnixMicro()), MaxTime: time.UnixMilli(evening.UnixNano()), MinCommittedTime: time.UnixMilli(-1)})
	roundTrip(t, maprrest.FromCursor,
		stream.Cursor{Group: "a\n\t\"b\": c", Topic: "t", Partition: 1, Committed: 2, ProducerOffset: -1, ProducerTime: evening, ConsumerTime: morning})
	roundTrip(t, maprrest.FromAssignment,
		stream.Assignment{Group: "g", Topic: "t", Generation: 1, MemberID: "m", ClientID: "c", Host: "h", Partitions: []int32{0, 2}}, stream.Assignment{})
	roundTrip(t, maprrest.FromReplica, stream.Replica{}, stream.Replica{
		Cluster: "dr", Path: "/r", Index: 1, State: stream.ReplicaCopying, Paused: true, CopiesExisting: true, CopyPercent: 50, UpToDate: true,
		Link:            stream.Link{Synchronous: true, Throttle: true, NetworkEncryption: true, NetworkCompression: stream.CompressionLZF},
		PendingMessages: 2, PendingBytes: 3, OldestPending: morning, NewestPending: evening, Problem: &stream.ReplicaProblem{Code: "Err", Message: "why"},
	})
}

func TestReplyWithoutAnEnvelope(t *testing.T) {
	for status, want := range map[int]stream.Kind{
		http.StatusUnauthorized: stream.ErrDenied, http.StatusForbidden: stream.ErrDenied, http.StatusOK: stream.ErrUnavailable,
		http.StatusBadGateway: stream.ErrUnavailable,
	} {
		c := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, `{"why":"not today"}`, status) })
		if _, err := c.Call(t.Context(), "stream create", nil); !errors.Is(err, want) || !strings.Contains(err.Error(), "not today") {
			t.Errorf("status %d gave %v; want %v and the server's words", status, err, want)
		}
		if err := c.API(t.Context(), http.MethodGet, "/api/clock", nil, new(any)); status != http.StatusOK && !errors.Is(err, want) {
			t.Errorf("under /api/, status %d gave %v; want %v", status, err, want)
		}
	}
}
