package securitytest

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/xdg-go/scram"
)

// wire is a connection that sends only what a test tells it to.
type wire struct{ net.Conn }

func dial(t *testing.T, address string) wire {
	conn := must(net.Dial("tcp", address))
	t.Cleanup(func() { conn.Close() })
	// Shorter than the time allowed for a login, whose end also drops a connection.
	check(t, conn.SetDeadline(time.Now().Add(25*time.Second)))
	return wire{conn}
}

// exchange sends bytes and reads a frame.
func (w wire) exchange(out []byte) ([]byte, error) {
	must(w.Write(out))
	var size uint32
	if err := binary.Read(w, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(w, frame)
	return frame, err
}

// ask serves for versions without tagged fields.
func (w wire) ask(request kmsg.Request) error {
	frame, err := w.exchange(kmsg.NewRequestFormatter().AppendRequest(nil, request, 1))
	if err != nil {
		return err
	}
	response := request.ResponseKind()
	return errors.Join(response.ReadFrom(frame[4:]), firstError(response))
}

func (w wire) bareToken(token string) (string, error) {
	frame, err := w.exchange(append(binary.BigEndian.AppendUint32(nil, uint32(len(token))), token...))
	return string(frame), err
}

func wantDropped(t *testing.T, after string, err error) {
	t.Helper()
	if _, refused := errors.AsType[*kerr.Error](err); err == nil || refused || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("after %s: got %v, want the connection closed", after, err)
	}
}

func TestNoRequestIsServedBeforeLogin(t *testing.T) {
	b := serveAlice(t)
	versions := must(caller{ctx: within(t), kafka: kafkaOf(t, b.ClientConfig())}.send(kmsg.NewPtrApiVersionsRequest()))
	for _, api := range versions.(*kmsg.ApiVersionsResponse).ApiKeys {
		key := kmsg.Key(api.ApiKey)
		if key == kmsg.ApiVersions || key == kmsg.SASLHandshake || key == kmsg.SASLAuthenticate {
			continue
		}
		for _, halfway := range []bool{false, true} {
			w := dial(t, b.Status().Kafka)
			check(t, w.ask(&kmsg.ApiVersionsRequest{}))
			if halfway {
				check(t, w.ask(&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "SCRAM-SHA-256"}))
				check(t, w.ask(&kmsg.SASLAuthenticateRequest{SASLAuthBytes: []byte("n,,n=alice,r=abc")}))
			}
			_, err := w.exchange(kmsg.NewRequestFormatter().AppendRequest(nil, key.Request(), 1))
			wantDropped(t, key.Name(), err)
		}
		if !strings.Contains(b.logged(), "sent "+key.Name()+" without logging in") {
			t.Errorf("the log does not explain %s", key.Name())
		}
	}
}

func TestFramesAreSmallOnlyUntilLogin(t *testing.T) {
	b := serveAlice(t)
	_, err := dial(t, b.Status().Kafka).exchange(binary.BigEndian.AppendUint32(nil, 16<<10+1))
	wantDropped(t, "announcing a large frame", err)

	w := dial(t, b.Status().Kafka)
	check(t, w.ask(&kmsg.SASLHandshakeRequest{Mechanism: "PLAIN"}))
	must(w.bareToken("alice\x00alice\x00" + password))
	if err := w.ask(metadataOf(strings.Repeat("x", 20<<10))); !errors.Is(err, kerr.InvalidTopicException) {
		t.Errorf("a large request after login got %v", err)
	}
}

func TestSCRAMWithBareTokens(t *testing.T) {
	w := dial(t, serveAlice(t).Status().Kafka)
	check(t, w.ask(&kmsg.SASLHandshakeRequest{Mechanism: "SCRAM-SHA-256"}))
	conversation := must(scram.SHA256.NewClientUnprepped("alice", password, "")).NewConversation()
	challenge := must(w.bareToken(must(conversation.Step(""))))
	must(conversation.Step(must(w.bareToken(must(conversation.Step(challenge))))))
	if !conversation.Valid() {
		t.Error("the broker did not prove that it knows the password")
	}
	check(t, w.ask(&kmsg.MetadataRequest{}))
}

func TestAFailedLoginEndsTheConnection(t *testing.T) {
	b := serveAlice(t)
	plain := &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "PLAIN"}
	token := func(text string) kmsg.Request { return &kmsg.SASLAuthenticateRequest{SASLAuthBytes: []byte(text)} }
	right := token("\x00alice\x00" + password)
	for name, test := range map[string]struct {
		requests []kmsg.Request
		want     error
	}{
		"no handshake":      {[]kmsg.Request{right}, kerr.IllegalSaslState},
		"two handshakes":    {[]kmsg.Request{plain, plain}, kerr.IllegalSaslState},
		"a second login":    {[]kmsg.Request{plain, right, plain}, kerr.IllegalSaslState},
		"another mechanism": {[]kmsg.Request{&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "GSSAPI"}}, kerr.UnsupportedSaslMechanism},
		"an empty token":    {[]kmsg.Request{plain, token("")}, kerr.SaslAuthenticationFailed},
		"no password":       {[]kmsg.Request{plain, token("\x00alice\x00")}, kerr.SaslAuthenticationFailed},
		"acting as another": {[]kmsg.Request{plain, token("root\x00alice\x00" + password)}, kerr.SaslAuthenticationFailed},
	} {
		w := dial(t, b.Status().Kafka)
		var err error
		for _, request := range test.requests {
			check(t, err)
			err = w.ask(request)
		}
		if !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
		_, err = w.Read(make([]byte, 1))
		wantDropped(t, name, err)
	}

	w := dial(t, b.Status().Kafka)
	check(t, w.ask(&kmsg.SASLHandshakeRequest{Mechanism: "PLAIN"}))
	_, err := w.bareToken("\x00alice\x00guess")
	wantDropped(t, "a wrong bare token", err)
}
