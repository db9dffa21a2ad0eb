package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rivulet-streams/rivulet/broker"
	"github.com/rivulet-streams/rivulet/internal/declare"
	"github.com/rivulet-streams/rivulet/internal/locate"
	"github.com/rivulet-streams/rivulet/stream/asyncapi"
)

const off = "off"

// brokerFlags are the settings that serve and run share.
type brokerFlags struct {
	config                 broker.Config
	memory, fsync          bool
	kafka, apply           []string
	http, https, restProxy string
	logLevel               slog.Level
}

// ports are the defaults of the listeners.
type ports struct{ kafka, http, https, restProxy int }

func (f *brokerFlags) register(command *cobra.Command, defaults ports) {
	loopback := func(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
	flags := command.Flags()
	flags.BoolVar(&f.memory, "memory", false, "keep everything in memory")
	flags.BoolVar(&f.fsync, "fsync", true, "acknowledge a write only once it would survive a power cut")
	flags.StringArrayVar(&f.kafka, "kafka", []string{loopback(defaults.kafka)},
		"Kafka listener: `HOST:PORT` or off; add =HOST:PORT to advertise another address; repeatable")
	flags.StringVar(&f.http, "http", loopback(defaults.http), "console and REST listener: `HOST:PORT` or off")
	flags.StringVar(&f.https, "https", loopback(defaults.https), "the same over TLS: `HOST:PORT` or off")
	flags.StringVar(&f.restProxy, "rest-proxy", loopback(defaults.restProxy), "Kafka REST proxy listener: `HOST:PORT` or off")
	flags.BoolVar(&f.config.AllowAnonymous, "allow-anonymous", false, "listen beyond loopback without checking who calls")
	flags.StringArrayVar(&f.config.AllowHosts, "allow-host", nil, "also answer HTTP requests addressed to the host `NAME`; repeatable")
	flags.StringArrayVar(&f.config.TopicMaps, "topic-map", nil, "send the plain topic names that match to a stream: `GLOB:/stream`; repeatable, and remembered")
	flags.StringArrayVar(&f.apply, "apply", nil, "create the topics of an AsyncAPI `FILE` before it is ready; repeatable")
	flags.DurationVar(&f.config.RebalanceDelay, "rebalance-delay", 0, "how long a new group waits for more members")
	flags.TextVar(&f.logLevel, "log-level", slog.LevelWarn, "least `LEVEL` to log: debug, info, warn or error")
}

// start runs a broker, on the data directory unless it keeps to memory.
func (f *brokerFlags) start(command *cobra.Command) (*locate.Server, error) {
	config, err := f.resolve()
	if err != nil {
		return nil, err
	}
	config.Logger = slog.New(slog.NewTextHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: f.logLevel}))
	server, err := locate.Serve(command.Context(), config)
	if errors.Is(err, syscall.EADDRINUSE) {
		err = fmt.Errorf("%w; give that listener another HOST:PORT (port 0 picks a free one), or turn it off", err)
	}
	if err != nil {
		return nil, err
	}
	for _, path := range f.apply {
		if err := declare.ApplyFile(command.Context(), server.ClientConfig(), path, asyncapi.Options{}, command.ErrOrStderr()); err != nil {
			return nil, errors.Join(fmt.Errorf("--apply: %w", err), server.Close())
		}
	}
	if err := server.Announce(command.Context()); err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return server, nil
}

func (f *brokerFlags) resolve() (config broker.Config, err error) {
	config = f.config
	config.NoFsync, config.Cluster = !f.fsync, locate.Cluster()
	var mistakes []error
	address := func(flag, written string) string {
		if strings.EqualFold(written, off) {
			return ""
		}
		host, port, err := net.SplitHostPort(written)
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
			mistakes = append(mistakes, fmt.Errorf("--%s %q is neither HOST:PORT nor off", flag, written))
		}
		return net.JoinHostPort(host, port)
	}
	for _, written := range f.kafka {
		bind, advertise, mapped := strings.Cut(written, "=")
		listener := broker.Listener{Addr: address("kafka", bind)}
		if mapped {
			listener.Advertise = address("kafka", advertise)
		}
		if listener.Addr != "" {
			config.Kafka = append(config.Kafka, listener)
		}
	}
	config.HTTP, config.HTTPS, config.RESTProxy = address("http", f.http), address("https", f.https), address("rest-proxy", f.restProxy)
	if !f.memory {
		config.Dir, err = locate.DataDir()
	}
	return config, errors.Join(append(mistakes, err)...)
}
