package proxy_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// FuzzRequest checks that any request gets JSON or no content, that a refusal
// has a code and a cause, and that one which is refused publishes nothing.
func FuzzRequest(f *testing.F) {
	const (
		c          = "/consumers/g/instances/c"
		partitions = `{"partitions": [{"topic": "t", "partition": 0}]}`
		offsets    = `{"offsets": [{"topic": "t", "partition": 0, "offset": 1, "metadata": "m"}]}`
	)
	methods := []string{http.MethodGet, http.MethodPost, http.MethodDelete, http.MethodPut}
	for _, seed := range []struct {
		method     uint8
		path, body string
	}{
		{0, "/streams/%2Fdefault/topics", ""},
		{0, "/topics/t/partitions/0/messages?offset=0&count=2", ""},
		{0, c + "/records?timeout=10&max_bytes=1", ""},
		{0, c + "/topics/t", ""},
		{0, c + "/offsets", partitions},
		{1, "/topics/t", `{"records": [{"key": "aw==", "value": {"n": 1}, "partition": 0}]}`},
		{1, "/consumers/h", `{"name": "d", "format": "binary", "auto.commit.enable": false, "fetch.min.bytes": "9"}`},
		{1, c + "/subscription", `{"topic_pattern": "/default:t.*"}`},
		{1, c + "/assignments", partitions},
		{1, c + "/offsets", offsets},
		{1, c + "/positions", offsets},
		{1, c + "/positions/end", partitions},
		{2, c, ""},
	} {
		f.Add(seed.method, seed.path, jsonV2, "*/*;q=0.5, "+jsonV2, seed.body)
	}
	f.Fuzz(func(t *testing.T, method uint8, path, contentType, accept, body string) {
		synctest.Test(t, func(t *testing.T) {
			d := openDirect(t)
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			request, err := http.NewRequestWithContext(ctx, methods[int(method)%len(methods)], d.base+"/"+strings.TrimPrefix(path, "/"), strings.NewReader(body))
			if err != nil {
				return
			}
			request.Header = http.Header{"Content-Type": {contentType}, "Accept": {accept}}
			d.do(`POST /topics/t {"records": [{"value": 1}, {"value": 2}]}`)
			consumer := d.subscriber(`{"name": "c", "format": "json", "auto.offset.reset": "earliest"}`, "t")

			got := httptest.NewRecorder()
			d.handler.ServeHTTP(got, request)
			var refusal struct {
				Code    int `json:"error_code"`
				Message string
			}
			switch {
			case ctx.Err() != nil:
				t.Error("the request did not end")
			case got.Code == http.StatusNoContent, got.Code == http.StatusTemporaryRedirect:
			case got.Code == http.StatusOK && json.Valid(got.Body.Bytes()):
			case json.Unmarshal(got.Body.Bytes(), &refusal) != nil || refusal.Code == 0 || refusal.Message == "":
				t.Errorf("got %d %q", got.Code, got.Body)
			case d.core.Traffic().PublishedMessages != 2:
				t.Errorf("the request published, and was refused with %s", got.Body)
			}
			// Whatever state the instance is left in, it still answers.
			if after := consumer.do("GET /records?timeout=0"); !json.Valid([]byte(after.body)) {
				t.Errorf("the next read got %d %q", after.status, after.body)
			}
		})
	})
}
