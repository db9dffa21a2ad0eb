// Package goclient_test runs Rivulet's Go client against a real Apache Kafka.
package goclient_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
	"github.com/rivulet-streams/rivulet/tests/internal/servers"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loopbackCertificate borrows httptest's, as a PEM key store and a pool that trusts it.
func loopbackCertificate(t *testing.T) (keyStore string, roots *x509.CertPool) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(t, err)
	keyStore, roots = filepath.Join(t.TempDir(), "keystore.pem"), x509.NewCertPool()
	must(t, os.WriteFile(keyStore, append(
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})...), 0o600))
	roots.AddCert(server.Certificate())
	return keyStore, roots
}

// startSecureKafka returns the configuration of a user who has every mechanism.
func startSecureKafka(ctx context.Context, t *testing.T) client.Config {
	const listener, security = "listener.name.sasl_ssl.", "org.apache.kafka.common.security."
	keyStore, roots := loopbackCertificate(t)
	secure := servers.FreeAddrs(t, 1)
	kafka := servers.StartKafka(t, servers.KafkaOptions{
		Listeners: []string{"SASL_SSL://" + secure[0]},
		Settings: map[string]string{
			"listener.security.protocol.map":            "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
			"ssl.keystore.type":                         "PEM",
			"ssl.keystore.location":                     keyStore,
			listener + "sasl.enabled.mechanisms":        "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
			listener + "plain.sasl.jaas.config":         security + `plain.PlainLoginModule required user_alice="secret";`,
			listener + "scram-sha-256.sasl.jaas.config": security + "scram.ScramLoginModule required;",
			listener + "scram-sha-512.sasl.jaas.config": security + "scram.ScramLoginModule required;",
		},
	})
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(kafka.Addr))
	must(t, err)
	defer admin.Close()
	config := client.Config{Brokers: secure, TLS: &tls.Config{RootCAs: roots}, User: "alice", Password: "secret"}
	for name, mechanism := range map[client.Mechanism]kadm.ScramMechanism{client.ScramSHA256: kadm.ScramSha256, client.ScramSHA512: kadm.ScramSha512} {
		altered, err := admin.AlterUserSCRAMs(ctx, nil, []kadm.UpsertSCRAM{{User: "alice", Mechanism: mechanism, Iterations: 4096, Password: "secret"}})
		must(t, errors.Join(err, altered.Error()))
		// The broker learns of the user a moment after the controller has.
		kafka.Await(t, func() error {
			attempt := config
			attempt.Mechanism = name
			consumer, err := client.NewConsumer(ctx, attempt, client.Subscription{Topics: []string{"absent"}})
			if err != nil {
				return err
			}
			return consumer.Close()
		})
	}
	return config
}

func TestClientRunsAgainstKafkaByConfigurationAlone(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	config := startSecureKafka(ctx, t)
	subscribe := func(t *testing.T, config client.Config, subscription client.Subscription) *client.Consumer {
		consumer, err := client.NewConsumer(ctx, config, subscription)
		must(t, err)
		t.Cleanup(func() { must(t, consumer.Close()) })
		return consumer
	}
	expect := func(t *testing.T, consumer *client.Consumer, want string) {
		t.Helper()
		if record, err := consumer.Next(ctx); err != nil || string(record.Value) != want {
			t.Fatalf("read %q and %v, want %q", record.Value, err, want)
		}
	}

	for _, mechanism := range []client.Mechanism{client.Plain, client.ScramSHA256, client.ScramSHA512} {
		t.Run(string(mechanism), func(t *testing.T) {
			config, topic := config, "orders-"+string(mechanism)
			config.Mechanism = mechanism
			early := subscribe(t, config, client.Subscription{Patterns: []string{topic + ".*"}, Group: topic})
			producer, err := client.NewProducer(config)
			must(t, err)
			_, err = producer.SendAll(ctx, client.Message{Topic: topic, Value: []byte("a")}, client.Message{Topic: topic, Value: []byte("b")})
			must(t, err)
			if _, err := producer.Send(ctx, client.Message{Topic: "/s:t"}); !errors.Is(err, stream.ErrInvalid) {
				t.Errorf("a full name got %v", err)
			}
			if _, err := producer.Send(ctx, client.Message{Topic: topic, Value: make([]byte, 40<<20)}); !errors.Is(err, stream.ErrTooLarge) {
				t.Errorf("a huge message got %v", err)
			}
			must(t, producer.Close())

			expect(t, early, "a")
			must(t, errors.Join(early.Commit(ctx), early.Close()))
			resumed := subscribe(t, config, client.Subscription{Topics: []string{topic}, Group: topic, UntilEnd: true})
			expect(t, resumed, "b")
			must(t, resumed.Seek(ctx, client.Position{Topic: topic, Offset: client.Beginning}))
			expect(t, resumed, "a")

			config.Password = "wrong"
			if _, err := client.NewConsumer(ctx, config, client.Subscription{Topics: []string{topic}}); !errors.Is(err, stream.ErrDenied) {
				t.Errorf("a wrong password got %v", err)
			}
		})
	}
}
