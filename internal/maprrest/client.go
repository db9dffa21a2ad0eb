package maprrest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/rivulet-streams/rivulet/stream"
)

// Prefix is the path under which the commands are served.
const Prefix = "/rest/"

// causeHeader carries a refusal in Rivulet's own terms, for which MapR's
// envelope has no room.
const causeHeader = "Rivulet-Error"

// SetCause adds the cause of a failure to the header of its reply.
func SetCause(header http.Header, cause *stream.Error) {
	header.Set(causeHeader, url.Values{
		"kind": {string(cause.Kind)}, "field": {string(cause.Field)}, "message": {cause.Message}, "fix": {cause.Fix},
	}.Encode())
}

func causeOf(header http.Header) *stream.Error {
	v, err := url.ParseQuery(header.Get(causeHeader))
	if err != nil || !v.Has("kind") {
		return nil
	}
	return &stream.Error{Kind: stream.Kind(v.Get("kind")), Field: stream.Field(v.Get("field")), Message: v.Get("message"), Fix: v.Get("fix")}
}

// Reply is a command's outcome.
type Reply struct {
	Envelope
	// Cause explains a failure, if Rivulet refused the command.
	Cause *stream.Error
}

// Err returns why the command failed, or nil.
func (r Reply) Err() error {
	switch {
	case r.Status == StatusOK:
		return nil
	case r.Cause != nil:
		return r.Cause
	}
	return fmt.Errorf("%s (%d)", r.Errors[0].Desc, r.Errors[0].ID)
}

// Client calls the commands of one server as one user.
type Client struct {
	HTTP           *http.Client
	URL            string
	User, Password string
}

// Call runs a command, such as "stream topic list". It returns an error only
// if no envelope came back.
func (c Client) Call(ctx context.Context, command string, params url.Values) (Reply, error) {
	path := Prefix + strings.ReplaceAll(command, " ", "/")
	response, err := c.send(ctx, http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(params.Encode()))
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Cause: causeOf(response.Header)}
	if json.Unmarshal(body, &reply.Envelope) == nil && (reply.Status == StatusOK || len(reply.Errors) > 0) {
		return reply, nil
	}
	return Reply{}, unexpected(response, body)
}

func (c Client) send(ctx context.Context, method, path, contentType string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	if c.User != "" {
		// HTTP basic would cut a name at its colon, and so act as someone else.
		if err := stream.CheckUserName(c.User); err != nil {
			return nil, err
		}
		request.SetBasicAuth(c.User, c.Password)
	}
	return c.HTTP.Do(request)
}

// unexpected describes an answer that is in no format of ours, such as a proxy's.
func unexpected(response *http.Response, body []byte) error {
	kind := stream.ErrUnavailable
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		kind = stream.ErrDenied
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(string(body)), "\n")
	return stream.Errorf(kind, "%s answered %s: %.300s", response.Request.URL.Host, response.Status, cmp.Or(firstLine, "no reason given"))
}

// List runs a command and returns the values of its records.
func List[Wire interface{ Value() T }, T any](ctx context.Context, c Client, command string, params url.Values) ([]T, error) {
	reply, err := c.Call(ctx, command, params)
	if err != nil {
		return nil, err
	}
	if err := reply.Err(); err != nil {
		return nil, err
	}
	values := make([]T, len(reply.Data))
	for i, record := range reply.Data {
		var wire Wire
		encoded, _ := record.MarshalJSON()
		if err := json.Unmarshal(encoded, &wire); err != nil {
			return nil, fmt.Errorf("reading the reply to %s: %w", command, err)
		}
		values[i] = wire.Value()
	}
	return values, nil
}

// One is [List] for a command that answers with exactly one record.
func One[Wire interface{ Value() T }, T any](ctx context.Context, c Client, command string, params url.Values) (value T, _ error) {
	values, err := List[Wire](ctx, c, command, params)
	if err != nil {
		return value, err
	}
	if len(values) != 1 {
		return value, fmt.Errorf("%s answered with %d records, not one", command, len(values))
	}
	return values[0], nil
}
