package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/internal/locate"
)

type produceFlags struct {
	asJSON, repartition bool
	key, separator      string
	headers             []string
	partition           int32
}

func newProduceCommand() *cobra.Command {
	var f produceFlags
	command := &cobra.Command{
		Use:   "produce TOPIC",
		Short: "Publish standard input, a message a line",
		Long: `Publish each line of standard input as a message. Empty lines are skipped.

With --json, a line is an object as "consume --json" writes it. It needs "value"
and may have "key", "headers", "partition" and "timestamp". For binary data, use
"key_base64" and "value_base64".

It stops at the first bad line, and says which it was and how many were sent.
With no broker running, nothing is published until the input ends.`,
		Example: `  echo hello | rivulet produce /apps/metrics:cpu
  echo 'host1=0.93' | rivulet produce /apps/metrics:cpu --key-separator =
  rivulet consume /a:t --until-end --json | rivulet produce /b:t --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			parse, err := f.parser(args[0], command.Flags().Changed)
			if err != nil {
				return err
			}
			return produce(command, parse)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "read JSON Lines, with keys, headers and binary")
	flags.StringVarP(&f.key, "key", "k", "", "give every message this `KEY`")
	flags.StringVar(&f.separator, "key-separator", "", "take each message's key from before the first `TEXT` in its line")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "add the header `NAME=VALUE` to every message; repeatable")
	flags.Int32VarP(&f.partition, "partition", "p", 0, "publish to partition `N`")
	flags.BoolVar(&f.repartition, "repartition", false, `with --json, ignore each line's "partition"`)
	command.MarkFlagsMutuallyExclusive("key-separator", "key")
	command.MarkFlagsMutuallyExclusive("key-separator", "json")
	return command
}

// A lineParser turns a line into a message, or into none for a line to skip.
type lineParser func(line []byte) (*client.Message, error)

func (f produceFlags) parser(topic string, given func(flag string) bool) (lineParser, error) {
	headers, err := parseHeaders(f.headers)
	if err != nil {
		return nil, err
	}
	if given("key-separator") && f.separator == "" {
		return nil, errors.New("--key-separator is empty")
	}
	fixedKey, fixedPartition, key := given("key"), given("partition"), []byte(f.key)
	var message client.Message
	var kept arena
	return func(line []byte) (_ *client.Message, err error) {
		switch {
		case len(line) == 0 || f.asJSON && len(bytes.TrimSpace(line)) == 0:
			return nil, nil
		case f.asJSON:
			message, err = parseJSONLine(line)
		case f.separator != "":
			key, value, found := bytes.Cut(kept.clone(line), []byte(f.separator))
			if message = (client.Message{Key: key, Value: value}); !found {
				err = fmt.Errorf("it has no %q to end its key", f.separator)
			}
		default:
			message = client.Message{Value: kept.clone(line)}
		}
		message.Topic, message.Headers = topic, append(message.Headers, headers...)
		if fixedKey {
			message.Key = key
		}
		if fixedPartition {
			message.Partition = &f.partition
		} else if f.repartition {
			message.Partition = nil
		}
		return &message, err
	}, nil
}

// An arena copies many short lines into each allocation.
type arena []byte

func (a *arena) clone(line []byte) []byte {
	const chunk = 32 << 10
	if len(line) > chunk/8 {
		return bytes.Clone(line)
	}
	if len(line) > cap(*a)-len(*a) {
		*a = make([]byte, 0, chunk)
	}
	*a = append(*a, line...)
	return slices.Clip((*a)[len(*a)-len(line):])
}

func parseHeaders(written []string) ([]client.Header, error) {
	var headers []client.Header
	for _, header := range written {
		name, value, found := strings.Cut(header, "=")
		if !found {
			return nil, fmt.Errorf("--header %q is not of the form NAME=VALUE", header)
		}
		headers = append(headers, client.Header{Key: name, Value: []byte(value)})
	}
	return headers, nil
}

func produce(command *cobra.Command, parse lineParser) (err error) {
	// An interrupt ends the input; what has been read is still published.
	interrupt := command.Context()
	ctx := context.WithoutCancel(interrupt)
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(command.ErrOrStderr(), "Type a message a line, and Ctrl-D to finish.")
	}
	input := untilDone(interrupt, os.Stdin)
	connection, err := locate.Running(interrupt)
	if errors.Is(err, locate.ErrNotRunning) {
		spooled, failure := spool(input, command.ErrOrStderr())
		if failure != nil {
			return failure
		}
		defer spooled.Close()
		input = spooled
		connection, err = locate.Broker(ctx)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, connection.Close()) }()
	producer, err := client.NewProducer(connection.Config)
	if err != nil {
		return err
	}
	queued, stopped := queueLines(ctx, producer, input, parse)
	if failure, failed := errors.AsType[*client.SendError](producer.Close()); failed {
		queued -= failure.Failed
		if !errors.Is(stopped, failure.Err) {
			stopped = errors.Join(failure, stopped)
		}
	}
	if stopped != nil {
		return fmt.Errorf("%w\n%s sent", stopped, countOf(queued, "message was", "messages were"))
	}
	if interrupt.Err() != nil {
		return fmt.Errorf("interrupted; %s sent", countOf(queued, "message was", "messages were"))
	}
	return nil
}

// queueLines returns how many messages it has given to the producer.
func queueLines(ctx context.Context, producer *client.Producer, input io.Reader, parse lineParser) (queued int, err error) {
	number, timed := 0, &timedReader{Reader: input}
	for line, err := range lines(timed) {
		number++
		var message *client.Message
		if err == nil {
			message, err = parse(line)
		}
		if err == nil && message != nil {
			if producer.Failed() {
				return queued, nil
			}
			if queued++; message.Timestamp.IsZero() {
				message.Timestamp = timed.arrived
			}
			err = producer.Queue(ctx, *message)
		}
		if err != nil {
			return queued, fmt.Errorf("line %d: %w", number, err)
		}
	}
	return queued, nil
}

func countOf(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
