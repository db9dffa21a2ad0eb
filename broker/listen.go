package broker

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/rivulet-streams/rivulet/broker/internal/kafka"
	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/stream"
)

const loopback = "127.0.0.1"

// sockets are a broker's TCP listeners. One that is off is nil.
type sockets struct {
	kafka                  []kafkaSocket
	http, https, restProxy net.Listener
	// hosts are the names that the configuration gives this machine.
	hosts []string
}

type kafkaSocket struct {
	net.Listener
	advertised kafka.Endpoint
}

func listen(config Config) (*sockets, error) {
	s := &sockets{}
	var errs []error
	open := func(purpose, address string) net.Listener {
		if address == "" {
			return nil
		}
		listener, err := s.bind(address, config.AllowAnonymous)
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot listen for %s on %s: %w", purpose, address, err))
		}
		return listener
	}
	for _, l := range config.Kafka {
		socket := kafkaSocket{Listener: open("Kafka", cmp.Or(l.Addr, ":0"))}
		if l.Advertise != "" {
			var err error
			if socket.advertised, err = kafka.ParseEndpoint(l.Advertise); err != nil {
				errs = append(errs, fmt.Errorf("cannot advertise %s: %w", l.Advertise, err))
			}
			s.hosts = append(s.hosts, socket.advertised.Host)
		}
		s.kafka = append(s.kafka, socket)
	}
	s.http, s.https, s.restProxy = open("HTTP", config.HTTP), open("HTTPS", config.HTTPS), open("the REST proxy", config.RESTProxy)
	if len(errs) > 0 {
		s.close()
		return nil, errors.Join(errs...)
	}
	return s, nil
}

func (s *sockets) bind(address string, anywhere bool) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	resolved, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, loopback), port))
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() && !anywhere {
		return nil, errors.New("beyond loopback, anyone could read and change everything: give the broker users (--users), or accept that (--allow-anonymous)")
	}
	s.hosts = append(s.hosts, host)
	return net.Listen("tcp", resolved.String())
}

func (s *sockets) close() {
	all := []net.Listener{s.http, s.https, s.restProxy}
	for _, l := range s.kafka {
		all = append(all, l.Listener)
	}
	for _, listener := range all {
		if listener != nil {
			listener.Close()
		}
	}
}

func (s *sockets) status() client.Status {
	status := client.Status{HTTP: reach("http://", s.http), HTTPS: reach("https://", s.https), RESTProxy: reach("http://", s.restProxy)}
	if len(s.kafka) > 0 {
		status.Kafka = reach("", s.kafka[0].Listener)
	}
	return status
}

func (s *sockets) kafkaConnection() stream.KafkaConnection {
	connection := stream.KafkaConnection{BootstrapServers: s.status().Kafka, SecurityProtocol: "PLAINTEXT", SASLMechanism: "PLAIN"}
	if len(s.kafka) > 0 && s.kafka[0].advertised != (kafka.Endpoint{}) {
		advertised := s.kafka[0].advertised
		connection.BootstrapServers = net.JoinHostPort(advertised.Host, strconv.Itoa(int(advertised.Port)))
	}
	return connection
}

// reach returns how a program on this machine reaches a listener.
func reach(scheme string, listener net.Listener) string {
	if listener == nil {
		return ""
	}
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.ParseIP(loopback)
	}
	return scheme + address.String()
}
