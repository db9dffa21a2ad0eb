package broker_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

func TestAnEarlyCallerFindsWhatPrepareMakes(t *testing.T) {
	t.Parallel()
	var early net.Conn
	b, err := broker.Start(broker.Config{Dir: t.TempDir(), HTTP: "127.0.0.1:0", Prepare: func(b *broker.Broker) (err error) {
		if early, err = net.Dial("tcp", strings.TrimPrefix(b.Status().HTTP, "http://")); err != nil {
			return err
		}
		fmt.Fprint(early, "GET /rest/stream/info?path=/s9 HTTP/1.0\r\nHost: localhost\r\n\r\n")
		admin, err := client.NewAdmin(b.ClientConfig())
		if err != nil {
			return err
		}
		defer admin.Close()
		for i := range 10 {
			err = errors.Join(err, admin.CreateStream(t.Context(), fmt.Sprint("/s", i), stream.Options{}))
		}
		return err
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	defer early.Close()
	if answer, err := io.ReadAll(early); !strings.Contains(string(answer), `"status":"OK"`) {
		t.Errorf("got %s, %v", answer, err)
	}
}

func TestAFailedPrepareFreesTheDirectoryAndThePorts(t *testing.T) {
	t.Parallel()
	failure := errors.New("no topics today")
	config := broker.Config{Dir: t.TempDir(), Kafka: []broker.Listener{{}}, HTTP: "127.0.0.1:0"}
	var early net.Conn
	config.Prepare = func(b *broker.Broker) (err error) {
		early, err = net.Dial("tcp", b.Status().Kafka)
		return errors.Join(failure, err)
	}
	if _, err := broker.Start(config); !errors.Is(err, failure) || early == nil {
		t.Fatalf("got %v", err)
	}
	defer early.Close()
	if _, err := early.Read(make([]byte, 1)); err == nil {
		t.Error("the early caller was answered")
	}
	if _, err := broker.Check(config.Dir); err != nil {
		t.Error(err)
	}
}
