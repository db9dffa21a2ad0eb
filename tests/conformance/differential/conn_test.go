package differential

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/tests/internal/process"
)

// peer is one of the two brokers.
type peer struct {
	*process.Process
	addr string
	// lags marks Kafka, which answers some requests before they have taken
	// effect. Rivulet is given no such time.
	lags bool
}

// conn sends requests exactly as given, which a client library would not.
type conn struct {
	t *testing.T
	net.Conn
}

func dial(t *testing.T, p peer) conn {
	c, err := net.Dial("tcp", p.addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return conn{t, c}
}

func (c conn) send(request kmsg.Request) {
	frame := kmsg.NewRequestFormatter(kmsg.FormatterClientID("differential")).AppendRequest(nil, request, 0)
	if _, err := c.Write(frame); err != nil {
		c.t.Fatal(err)
	}
}

// receive returns the response to request, or nil if the broker hung up.
func (c conn) receive(request kmsg.Request) kmsg.Response {
	name := kmsg.NameForKey(request.Key())
	var size uint32
	err := errors.Join(c.SetReadDeadline(time.Now().Add(process.Patience)), binary.Read(c, binary.BigEndian, &size))
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatalf("%s does not answer %s %+v", c.RemoteAddr(), name, request)
	} else if err != nil {
		return nil
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(c, frame); err != nil {
		c.t.Fatal(err)
	}
	header := 4 // The correlation id, and then perhaps an empty list of tags.
	if request.IsFlexible() && request.Key() != kmsg.ApiVersions.Int16() {
		header++
	}
	response := request.ResponseKind()
	if err := response.ReadFrom(frame[header:]); err != nil {
		c.t.Fatalf("the answer of %s to %s v%d: %v", c.RemoteAddr(), name, request.GetVersion(), err)
	}
	return response
}

type versionRange struct{ low, high int16 }

// commonVersions returns, for each request, the versions that kmsg and all the peers know.
func commonVersions(t *testing.T, peers ...peer) map[int16]versionRange {
	common := map[int16]versionRange{}
	for key := range int16(kmsg.MaxKey + 1) {
		if request := kmsg.RequestForKey(key); request != nil {
			common[key] = versionRange{0, request.MaxVersion()}
		}
	}
	for _, p := range peers {
		c, request := dial(t, p), kmsg.NewPtrApiVersionsRequest()
		c.send(request)
		narrowed := map[int16]versionRange{}
		for _, served := range c.receive(request).(*kmsg.ApiVersionsResponse).ApiKeys {
			if known, ok := common[served.ApiKey]; ok {
				narrowed[served.ApiKey] = versionRange{max(known.low, served.MinVersion), min(known.high, served.MaxVersion)}
			}
		}
		common = narrowed
	}
	return common
}
