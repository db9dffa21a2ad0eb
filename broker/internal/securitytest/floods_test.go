package securitytest

import (
	"crypto/rand"
	"io"
	"net/http"
	"testing"

	"github.com/rivulet-streams/rivulet/broker/brokertest"
	"github.com/rivulet-streams/rivulet/internal/archive"
)

func TestPausedExportsAreBoundedAndCanGoOn(t *testing.T) {
	t.Parallel()
	b := brokertest.New(t)
	// More than a connection in memory can buffer.
	value := make([]byte, 1200<<10)
	must(rand.Read(value))
	b.Publish("t", string(value))
	config := b.ClientConfig()
	export := func() *http.Response {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, config.URL+archive.Route+"?path=/default", nil))
		request.Close = true
		response := must(config.HTTPClient().Do(request))
		t.Cleanup(func() { response.Body.Close() })
		return response
	}
	var paused []*http.Response
	for range 64 {
		paused = append(paused, export())
	}
	if refused := export(); refused.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("one export too many got %s", refused.Status)
	}
	if size, err := io.Copy(io.Discard, paused[63].Body); err != nil || size < int64(len(value)) {
		t.Errorf("a paused export gave %d bytes, and %v", size, err)
	}
}
