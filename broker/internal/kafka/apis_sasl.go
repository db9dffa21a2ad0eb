package kafka

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/stream"
)

func saslAPIs() []*api { return []*api{serves(1, saslHandshake), serves(2, saslAuthenticate)} }

// login is how far a connection has got with authentication.
type login struct{ begun, bare bool }

// admit says whether the connection may make this call yet. An error ends the connection.
func (c *call) admit() error { return nil }

func saslHandshake(c *call, req *kmsg.SASLHandshakeRequest, resp *kmsg.SASLHandshakeResponse) {
	resp.SupportedMechanisms = []string{"PLAIN"}
	if req.Mechanism != "PLAIN" {
		resp.ErrorCode, c.last = c.refuse(fmt.Errorf("%w: %.40q", kerr.UnsupportedSaslMechanism, req.Mechanism)), true
		return
	}
	c.login = login{begun: true, bare: req.Version == 0}
}

func saslAuthenticate(c *call, req *kmsg.SASLAuthenticateRequest, resp *kmsg.SASLAuthenticateResponse) {
	if err := c.believe(req.SASLAuthBytes); err != nil {
		resp.ErrorCode, resp.ErrorMessage = c.explain(fmt.Errorf("%w: %w", kerr.SaslAuthenticationFailed, err))
		c.last = true
	}
}

// takeToken handles a frame that is a bare SASL token and not a request, and
// reports whether it was one. An error ends the connection.
func (c *conn) takeToken(frame []byte) (taken bool, err error) {
	if !c.login.bare {
		return false, nil
	}
	if err := c.believe(frame); err != nil {
		return true, err
	}
	return true, c.send(binary.BigEndian.AppendUint32(c.out[:0], 0))
}

func (c *conn) believe(token []byte) error {
	parts := strings.Split(string(token), "\x00")
	if !c.login.begun || len(parts) != 3 {
		return stream.Errorf(stream.ErrInvalid, "this is not a SASL PLAIN login")
	}
	if err := stream.CheckUserName(parts[1]); err != nil {
		return err
	}
	caller := c.session.Caller
	caller.Identity, c.login = stream.Identity{User: parts[1]}, login{}
	c.become(caller)
	return nil
}

// greet readies a new connection for its first request. An error ends it.
func (c *conn) greet() error { return nil }
