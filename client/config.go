package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/rivulet-streams/rivulet/stream"
)

const dialTimeout = 10 * time.Second

// Mechanism is a way to authenticate on the Kafka wire.
type Mechanism string

// The SASL mechanisms.
const (
	Plain       Mechanism = "PLAIN"
	ScramSHA256 Mechanism = "SCRAM-SHA-256"
	ScramSHA512 Mechanism = "SCRAM-SHA-512"
)

// Config says how to reach a broker, which may be Rivulet or any Kafka cluster.
type Config struct {
	// Brokers are the "host:port" addresses that speak Kafka.
	Brokers []string
	// URL is the base of Rivulet's HTTP or HTTPS listener, which [Admin] uses.
	URL string
	// User is the caller, and is anonymous if empty. A broker that has no list
	// of users believes it without a Password.
	User, Password string
	// Mechanism is [Plain] if empty.
	Mechanism Mechanism
	// TLS, if set, encrypts connections to Brokers, and is also used for an
	// https URL.
	TLS *tls.Config
	// HTTPS, if set, is used for an https URL in place of TLS.
	HTTPS *tls.Config
	// ClientID names this client in the broker's log and console.
	ClientID string
	// DefaultStream holds the topics that are named without a stream. If it is
	// empty, plain names reach the broker as they are, as Kafka needs.
	DefaultStream string
	// Dial, if set, makes every connection, beneath TLS.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// KafkaOptions returns the options that connect a franz-go client as c
// describes. Pass them to [kgo.NewClient], followed by your own.
func (c Config) KafkaOptions() ([]kgo.Opt, error) {
	if len(c.Brokers) == 0 {
		return nil, stream.Errorf(stream.ErrInvalid, "there is no Kafka address to connect to")
	}
	options := []kgo.Opt{
		kgo.SeedBrokers(c.Brokers...),
		kgo.ClientID(cmp.Or(c.ClientID, "rivulet")),
		kgo.Dialer(c.DialKafka),
	}
	if c.User == "" {
		return options, nil
	}
	mechanism, err := c.sasl()
	if err != nil {
		return nil, err
	}
	return append(options, kgo.SASL(mechanism)), nil
}

// DialKafka opens a connection to a Kafka address, with TLS if c asks for it.
func (c Config) DialKafka(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := c.dial(ctx, network, address)
	if err != nil || c.TLS == nil {
		return conn, err
	}
	settings := c.TLS.Clone()
	if settings.ServerName == "" {
		settings.ServerName, _, _ = net.SplitHostPort(address)
	}
	secured := tls.Client(conn, settings)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secured, nil
}

// HTTPClient returns a new client for requests to c.URL. It sends no
// credentials of its own accord. Call its CloseIdleConnections when done.
func (c Config) HTTPClient() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: c.dial, TLSClientConfig: cmp.Or(c.HTTPS, c.TLS).Clone()}}
}

func (c Config) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if c.Dial != nil {
		return c.Dial(ctx, network, address)
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	return dialer.DialContext(ctx, network, address)
}

func (c Config) sasl() (sasl.Mechanism, error) {
	switch Mechanism(strings.ToUpper(string(c.Mechanism))) {
	case "", Plain:
		// PLAIN has no way to send an empty password.
		return plain.Auth{User: c.User, Pass: cmp.Or(c.Password, "-")}.AsMechanism(), nil
	case ScramSHA256:
		return scram.Auth{User: c.User, Pass: c.Password}.AsSha256Mechanism(), nil
	case ScramSHA512:
		return scram.Auth{User: c.User, Pass: c.Password}.AsSha512Mechanism(), nil
	}
	return nil, stream.Errorf(stream.ErrInvalid, "unknown SASL mechanism %q: use %s, %s or %s", c.Mechanism, Plain, ScramSHA256, ScramSHA512)
}
