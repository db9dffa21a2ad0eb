package web

import (
	"context"
	"io"
	"net/http"
	"slices"
	"time"
)

// A caller has strideTime to send or to take each strideBytes. The time that the
// broker itself spends, as in waiting for messages, does not count.
const (
	strideBytes = 256 << 10
	strideTime  = time.Minute
)

// Bound keeps slow and greedy callers from holding the broker's memory. It drops
// one that stalls, and charges a body to the budget as its bytes arrive.
func Bound(next http.Handler, budget *Budget) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		share := &Share{budget: budget}
		defer share.release()
		// Setting a deadline fails only if the caller has gone.
		connection := http.NewResponseController(w)
		r = r.WithContext(context.WithValue(r.Context(), shareKey{}, share))
		if r.ContentLength != 0 {
			// The server reads what a handler leaves of a body.
			_ = connection.SetReadDeadline(time.Now().Add(strideTime))
			r.Body = &boundBody{ReadCloser: r.Body, ctx: r.Context(), connection: connection, share: share}
		}
		next.ServeHTTP(boundWriter{w, connection}, r)
		// It also sends what a handler leaves in its buffer.
		_ = connection.SetWriteDeadline(time.Now().Add(strideTime))
	})
}

type boundBody struct {
	io.ReadCloser
	ctx        context.Context
	connection *http.ResponseController
	share      *Share

	received int64
	// waited is the time that the present stride has taken.
	waited time.Duration
}

func (b *boundBody) Read(p []byte) (int, error) {
	if err := b.share.Hold(b.ctx, b.received); err != nil {
		return 0, err
	}
	start := time.Now()
	_ = b.connection.SetReadDeadline(start.Add(strideTime - b.waited))
	n, err := b.ReadCloser.Read(p[:min(len(p), strideBytes)])
	if err == io.EOF {
		// From here on the server reads only to notice a hang-up, which a timeout would look like.
		_ = b.connection.SetReadDeadline(time.Time{})
	}
	if b.waited += time.Since(start); b.received%strideBytes+int64(n) >= strideBytes {
		b.waited = 0
	}
	b.received += int64(n)
	return n, err
}

type boundWriter struct {
	http.ResponseWriter
	connection *http.ResponseController
}

// Unhurried returns w without the deadlines of [Bound], for an answer whose
// reader may pause. Its handler must bound how many of those there are.
func Unhurried(w http.ResponseWriter) http.ResponseWriter { return w.(boundWriter).ResponseWriter }

func (w boundWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w boundWriter) Write(p []byte) (written int, _ error) {
	for stride := range slices.Chunk(p, strideBytes) {
		_ = w.connection.SetWriteDeadline(time.Now().Add(strideTime))
		n, err := w.ResponseWriter.Write(stride)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
