package declare

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/stream/plan"
)

// commitToRivulet makes a plan's changes as one atomic operation, or with
// dryRun has the broker check that it could.
func (t *Target) commitToRivulet(ctx context.Context, p plan.Plan, dryRun bool) error {
	var changes stream.Changes
	for _, s := range p.Streams {
		if s.Action != plan.Unchanged {
			changes.Streams = append(changes.Streams, stream.PathDeclaration{Path: s.Name, Options: s.Options})
		}
	}
	for _, s := range p.Topics {
		if s.Action != plan.Unchanged {
			changes.Topics = append(changes.Topics, s.Declaration)
		}
	}
	path := "/api/catalog"
	if dryRun {
		path += "?dry-run"
	}
	return t.call(ctx, http.MethodPatch, path, changes, &struct{}{})
}

func (t *Target) call(ctx context.Context, method, path string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(t.Config.URL, "/")+path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if t.Config.User != "" {
		if err := stream.CheckUserName(t.Config.User); err != nil {
			return err
		}
		request.SetBasicAuth(t.Config.User, t.Config.Password)
	}
	response, err := t.http.Do(request)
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
	return stream.Errorf(stream.ErrUnavailable, "%s answered %s: %.300s", request.URL.Host, response.Status, bytes.TrimSpace(reply))
}
