package locate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/rivulet-streams/rivulet/client"
)

const (
	// addressFile holds the client.Status of the broker that serves a directory.
	// It outlives a broker that is killed, so a reader must confirm it.
	addressFile   = "address.json"
	statusTimeout = 5 * time.Second
)

// announced returns the status of the broker whose address is in dir, if that
// very broker still answers there.
func announced(ctx context.Context, dir string) (status client.Status, confirmed bool) {
	left, found := readJSON[client.Status](filepath.Join(dir, addressFile))
	if !found {
		return client.Status{}, false
	}
	status, err := fetchStatus(ctx, client.Config{URL: left.HTTP})
	return status, err == nil && status.Instance == left.Instance
}

// fetchStatus sends no credentials, since anything may be listening at the URL.
func fetchStatus(ctx context.Context, config client.Config) (status client.Status, err error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, config.URL+"/status", nil)
	if err != nil {
		return status, err
	}
	request.Close = true
	response, err := config.HTTPClient().Do(request)
	if failure, wrapped := errors.AsType[*url.Error](err); wrapped {
		return status, failure.Err
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&status) != nil || status.Instance == "" {
		return status, fmt.Errorf("the reply (%s) is not Rivulet's", response.Status)
	}
	return status, nil
}

// readJSON treats a half-written file as a missing one; its reader looks again.
func readJSON[T any](path string) (value T, found bool) {
	encoded, err := os.ReadFile(path)
	found = err == nil && json.Unmarshal(encoded, &value) == nil
	return value, found
}

func writeJSON(path string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o600)
}
