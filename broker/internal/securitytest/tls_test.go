package securitytest

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/internal/users/userstest"
	"github.com/rivulet-streams/rivulet/stream"
)

func (s *served) overTLS(settings *tls.Config) client.Config {
	return client.Config{Brokers: []string{s.Status().KafkaTLS}, URL: s.Status().HTTPS, TLS: settings}
}

func TestMessagesAndCommandsOverTLS(t *testing.T) {
	b, ctx := serve(t, broker.Config{
		Kafka: []broker.Listener{{Addr: freePort, TLS: true}}, HTTPS: freePort, Users: userstest.File(t, stream.Identity{User: "alice"}),
	}), within(t)
	config := b.overTLS(b.TLSConfig())
	config.User, config.Password = "alice", password
	admin := adminOf(t, config)
	check(t, admin.CreateStream(ctx, "/s", stream.Options{}))
	check(t, admin.CreateTopic(ctx, "/s", "t", stream.TopicOptions{}))
	if got := must(admin.KafkaConnection(ctx)); got.SecurityProtocol != "SASL_SSL" || got.BootstrapServers != b.Status().KafkaTLS {
		t.Errorf("connectionprops: %+v", got)
	}

	// A parked fetch is interrupted by a read deadline, which TLS must survive.
	consumer := must(client.NewConsumer(ctx, config, client.Subscription{Topics: []string{"/s:t"}}))
	defer consumer.Close()
	producer := must(client.NewProducer(config))
	defer producer.Close()
	for _, size := range []int{1, 1 << 20, 100} {
		value := make([]byte, size)
		must(rand.Read(value))
		must(producer.Send(ctx, client.Message{Topic: "/s:t", Value: value}))
		if !bytes.Equal(must(consumer.Next(ctx)).Value, value) {
			t.Errorf("a message of %d bytes changed", size)
		}
	}
}

func TestEachListenerHasItsOwnSettings(t *testing.T) {
	b := serve(t, broker.Config{Kafka: []broker.Listener{{Addr: freePort, TLS: true, Advertise: "kafka.test:19093"}, {Addr: freePort}}})
	advertised := func(config client.Config) string {
		return must(caller{ctx: within(t), kafka: kafkaOf(t, config)}.send(&kmsg.MetadataRequest{})).(*kmsg.MetadataResponse).Brokers[0].Host
	}
	byName := b.TLSConfig()
	byName.ServerName = "kafka.test"
	// The client must never follow the name.
	secured := b.overTLS(byName)
	secured.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, b.Status().KafkaTLS)
	}
	if withTLS, without := advertised(secured), advertised(b.as("", "")); withTLS != "kafka.test" || without != "127.0.0.1" {
		t.Errorf("the listeners advertise %s and %s", withTLS, without)
	}

	wantDropped(t, "plain text on the TLS listener", dial(t, b.Status().KafkaTLS).ask(&kmsg.ApiVersionsRequest{}))
	wantDropped(t, "TLS on the plain listener", tls.Client(dial(t, b.Status().Kafka), byName).Handshake())
	check(t, b.Close())
	for _, cause := range []string{"listener needs TLS", "listener has no TLS"} {
		if !strings.Contains(b.logged(), cause) {
			t.Errorf("the log lacks %q:\n%s", cause, b.logged())
		}
	}
}

func TestTrustOutlastsARestartUnderAnotherName(t *testing.T) {
	config := broker.Config{Dir: filepath.Join(t.TempDir(), "data"), HTTPS: freePort}
	b := serve(t, config)
	trusted := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "broker.test"}
	public := must(os.ReadFile(b.Status().CAFile))
	if !trusted.RootCAs.AppendCertsFromPEM(public) || bytes.Contains(public, []byte("PRIVATE")) {
		t.Fatalf("the file to trust holds %s", public)
	}
	if tls.Client(dial(t, strings.TrimPrefix(b.Status().HTTPS, "https://")), trusted).Handshake() == nil {
		t.Error("the certificate is good for a name that the broker does not have")
	}
	check(t, b.Close())

	config.AllowHosts = []string{"broker.test", "büro"}
	b = serve(t, config)
	if got := call(within(t), b.overTLS(trusted), "GET", listRecent, ""); got.status != http.StatusOK {
		t.Errorf("%+v", got)
	}
	check(t, b.Close())
	check(t, filepath.WalkDir(config.Dir, func(path string, entry fs.DirEntry, err error) error {
		if info := must(entry.Info()); info.Mode()&0o077 != 0 && info.Size() > 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))

	check(t, os.WriteFile(filepath.Join(config.Dir, "tls", "ca-key.pem"), nil, 0o600))
	if _, err := broker.Start(config); err == nil || !strings.Contains(err.Error(), "ca-key.pem is damaged") {
		t.Errorf("with an empty key: %v", err)
	}
}

func TestASuppliedCertificate(t *testing.T) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	cert := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey))}))
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	for name, config := range map[string]broker.Config{
		"two files":              {TLSCert: file(cert), TLSKey: file(key)},
		"one file, from Notepad": {TLSCert: file("\uFEFF" + strings.ReplaceAll(key+cert, "\n", "\r\n"))},
	} {
		config.HTTPS = freePort
		trusted := donor.Client().Transport.(*http.Transport).TLSClientConfig
		if got := call(within(t), serve(t, config).overTLS(trusted), "GET", listRecent, ""); got.status != http.StatusOK {
			t.Errorf("%s: %+v", name, got)
		}
	}
	for want, config := range map[string]broker.Config{
		"needs its certificate":        {HTTPS: freePort, TLSKey: file(key)},
		"no listener has TLS":          {HTTP: freePort, TLSCert: file(cert + key)},
		"must be a certificate and it": {HTTPS: freePort, TLSCert: file(key), TLSKey: file(cert)},
		"has a passphrase":             {HTTPS: freePort, TLSCert: file(cert), TLSKey: file(strings.ReplaceAll(key, "PRIVATE", "ENCRYPTED PRIVATE"))},
	} {
		if _, err := broker.Start(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkStart(b *testing.B) {
	for name, https := range map[string]string{"plain": "", "with a new authority": freePort} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, must(broker.Start(broker.Config{HTTP: freePort, HTTPS: https})).Close())
			}
		})
	}
}
