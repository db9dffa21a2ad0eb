package kafka

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker/internal/core"
	"github.com/rivulet-streams/rivulet/stream"
)

// maxLabel bounds what is kept of a client's id, which is stored with every
// batch, and of its software's name and version.
const maxLabel = 255

// call is one request and its response. Through its conn it has the caller's
// session, and a ctx that ends if the caller leaves and lasts until the handler returns.
type call struct {
	*conn
	api         *api
	correlation int32
	request     kmsg.Request
	// response is set to nil to send none.
	response kmsg.Response
	// responseSize, if it is set, is about how large the response will be.
	responseSize int
	// runs holds the batches that a Fetch response has stand-ins for.
	runs map[*byte][]core.Piece

	// finish, if it is set, completes the response just before it is encoded,
	// and release frees what it refers to once it has been sent.
	finish, release func()
	// last closes the connection after this call.
	last bool
	// refusals counts those that have been logged.
	refusals int
}

// decode reads a frame. An error ends the connection, as it does on Kafka,
// because a response cannot be shaped for a request that is not understood.
func (c *conn) decode(frame []byte) (*call, error) {
	header := kbin.Reader{Src: frame}
	key, version := header.Int16(), header.Int16()
	call := &call{conn: c, correlation: header.Int32()}
	clientID := header.Span(max(int(header.Int16()), 0))
	if !header.Ok() {
		return nil, stream.Errorf(stream.ErrInvalid, "a frame of %d bytes does not start with a request header", len(frame))
	}
	if clientID = clientID[:min(len(clientID), maxLabel)]; string(clientID) != c.session.ClientID {
		caller := c.session.Caller
		caller.ClientID = string(clientID)
		c.become(caller)
	}

	if key >= 0 && int(key) < len(c.server.apis) {
		call.api = c.server.apis[key]
	}
	switch {
	case call.api == nil:
		return nil, stream.Errorf(stream.ErrInvalid, "the request with key %d (%s) is not supported", key, kmsg.NameForKey(key))
	case call.api.key == kmsg.ApiVersions && version > call.api.maxVersion:
		call.response = tooNewAPIVersions(call.api)
		return call, nil
	case version < 0 || version > call.api.maxVersion:
		return nil, stream.Errorf(stream.ErrInvalid, "%s version %d is not supported: the versions are 0 to %d", call.api.key.Name(), version, call.api.maxVersion)
	}

	call.request = call.api.key.Request()
	call.request.SetVersion(version)
	if call.request.IsFlexible() {
		kmsg.SkipTags(&header)
	}
	if !header.Ok() {
		return nil, call.malformed()
	}
	if err := call.readBody(header.Src); err != nil {
		return nil, err
	}
	call.response = call.request.ResponseKind()
	return call, nil
}

func (c *call) malformed() error {
	return stream.Errorf(stream.ErrInvalid, "a %s request of version %d is malformed", c.api.key.Name(), c.request.GetVersion())
}

func (c *call) appendResponse(out []byte) ([]byte, error) {
	if need := len(out) + c.responseSize; need > max(cap(out), smallBuffer) {
		if err := c.reserve(bufferSize(need)); err != nil {
			return out, err
		}
		out = append(borrow(need)[:0], out...)
	}
	start := len(out)
	framed := c.response.AppendTo(c.appendHeader(out))
	if framed == nil {
		return out, stream.Errorf(stream.ErrTooLarge, "a field of the %s response is too long for version %d", c.api.key.Name(), c.response.GetVersion())
	}
	binary.BigEndian.PutUint32(framed[start:], uint32(len(framed)-start-4))
	return framed, nil
}

// appendHeader leaves room for the frame's size.
func (c *call) appendHeader(out []byte) []byte {
	out = binary.BigEndian.AppendUint32(append(out, 0, 0, 0, 0), uint32(c.correlation))
	// ApiVersions keeps the old header, so that any client can read it.
	if c.response.IsFlexible() && c.api.key != kmsg.ApiVersions {
		out = append(out, 0)
	}
	return out
}
