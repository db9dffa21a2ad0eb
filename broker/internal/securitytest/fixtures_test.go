package securitytest

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/internal/users/userstest"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	freePort = "127.0.0.1:0"
	password = userstest.Password
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func within(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// served is a broker with its log.
type served struct {
	*broker.Broker
	mu  sync.Mutex
	log strings.Builder
}

// serve starts a broker, by default with a Kafka and an HTTP listener.
func serve(t testing.TB, config broker.Config) *served {
	s := &served{}
	if config.Kafka == nil {
		config.Kafka = []broker.Listener{{Addr: freePort}}
	}
	config.HTTP, config.Logger = freePort, slog.New(slog.NewTextHandler(s, nil))
	var err error
	s.Broker, err = broker.Start(config)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func serveAlice(t testing.TB) *served {
	return serve(t, broker.Config{Users: userstest.File(t, stream.Identity{User: "alice", Groups: []string{"ops"}})})
}

func (s *served) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(line)
}

func (s *served) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// as reaches the broker over TCP.
func (s *served) as(user, password string) client.Config {
	return client.Config{Brokers: []string{s.Status().Kafka}, URL: s.Status().HTTP, User: user, Password: password}
}

func adminOf(t testing.TB, config client.Config) *client.Admin {
	admin := must(client.NewAdmin(config))
	t.Cleanup(func() { admin.Close() })
	return admin
}

func kafkaOf(t testing.TB, config client.Config, options ...kgo.Opt) *kgo.Client {
	kafka := must(kgo.NewClient(append(must(config.KafkaOptions()), options...)...))
	t.Cleanup(kafka.Close)
	return kafka
}

func publish(ctx context.Context, config client.Config, topic string) error {
	producer := must(client.NewProducer(config))
	defer producer.Close()
	_, err := producer.Send(ctx, client.Message{Topic: topic, Value: []byte("hello")})
	return err
}

type reply struct {
	status int
	header http.Header
	body   string
}

// call makes an HTTP request. The headers are names and values in turn.
func call(ctx context.Context, config client.Config, method, path, body string, headers ...string) reply {
	request := must(http.NewRequestWithContext(ctx, method, config.URL+path, strings.NewReader(body)))
	if request.Close = true; config.User != "" {
		request.SetBasicAuth(config.User, config.Password)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response := must(config.HTTPClient().Do(request))
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}
