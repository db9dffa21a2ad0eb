package maprrest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/rivulet-streams/rivulet/stream"
)

// API calls one of Rivulet's own routes under /api/. It sends in as JSON, unless
// that is nil, and decodes the answer into out. A refusal is a [*stream.Error].
func (c Client) API(ctx context.Context, method, path string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.User != "" {
		if err := stream.CheckUserName(c.User); err != nil {
			return err
		}
		request.SetBasicAuth(c.User, c.Password)
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode == http.StatusOK {
		return json.Unmarshal(reply, out)
	}
	var refusal stream.Error
	if json.Unmarshal(reply, &refusal) == nil && refusal.Kind != "" {
		return &refusal
	}
	kind := stream.ErrUnavailable
	if response.StatusCode == http.StatusUnauthorized {
		kind = stream.ErrDenied
	}
	return stream.Errorf(kind, "%s answered %s: %.300s", request.URL.Host, response.Status, bytes.TrimSpace(reply))
}
