package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rivulet-streams/rivulet/internal/declare"
	"github.com/rivulet-streams/rivulet/stream/asyncapi"
	"github.com/rivulet-streams/rivulet/stream/plan"
)

func newApplyCommand() *cobra.Command {
	var (
		cluster clusterFlags
		planned planFlags
		naming  asyncapi.Options
		params  []string
	)
	command := &cobra.Command{
		Use:   "apply FILE...",
		Short: "Create and update topics from AsyncAPI documents",
		Long: `Apply makes topics match the channels of AsyncAPI 2.x or 3.x documents, in YAML
or JSON; "-" is standard input. It changes everything or nothing, leaves alone
what the documents do not mention, and never deletes a topic.`,
		Example: `  rivulet apply asyncapi.yaml --dry-run
  rivulet apply asyncapi.yaml --stream /apps/bank --param env=dev
  rivulet apply asyncapi.yaml --bootstrap kafka.example.com:9093 --tls`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) (err error) {
			var result declare.Result
			defer func() { err = planned.report(command, result, err) }()
			if naming.Params, err = pairs("--param", params); err != nil {
				return err
			}
			naming.ForKafka = cluster.brokers != nil
			documents := make([]asyncapi.Document, len(paths))
			for i, path := range paths {
				documents[i], err = readInput(command, path, func(in io.Reader, name string) (asyncapi.Document, error) {
					return asyncapi.Read(in, name, naming)
				})
				if err != nil {
					return err
				}
			}
			target, done, err := cluster.open(command.Context())
			if err != nil {
				return err
			}
			defer done()
			want, notes := declare.Request(documents...)
			result, err = target.Apply(command.Context(), want, planned.options())
			result.Notes = notes
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&naming.Stream, "stream", "", "put the topics in the stream at `PATH`, creating it if need be")
	flags.StringArrayVar(&params, "param", nil, "fill a placeholder, as `NAME=VALUE`")
	flags.StringVar(&naming.Prefix, "prefix", "", "put `TEXT` before each topic's name")
	flags.StringVar(&naming.Slash, "slash", "", "replace each / in an address with `TEXT`")
	planned.add(command)
	cluster.add(command)
	command.MarkFlagsMutuallyExclusive("stream", "bootstrap")
	return command
}

// planFlags belong to the commands that carry out a plan.
type planFlags struct {
	dryRun, yes, json bool
	maxReplicas       uint16
}

func (f *planFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the plan and change nothing")
	flags.BoolVar(&f.yes, "yes", false, "allow changes that drop stored messages")
	flags.BoolVar(&f.json, "json", false, "print the plan as JSON")
	flags.Uint16Var(&f.maxReplicas, "max-replicas", 0, "lower replicas and min.insync.replicas to `N`, for a small cluster")
}

func (f *planFlags) options() declare.Options {
	return declare.Options{DryRun: f.dryRun, Yes: f.yes, MaxReplicas: int(f.maxReplicas)}
}

// report prints a result, and returns the error that came with it.
func (f *planFlags) report(command *cobra.Command, result declare.Result, failure error) error {
	if !f.json {
		result.Print(command.OutOrStdout())
		return failure
	}
	// Programs get lists even when there is no plan.
	result.Streams, result.Topics = append([]plan.StreamStep{}, result.Streams...), append([]plan.TopicStep{}, result.Topics...)
	result.Notes = append([]asyncapi.Note{}, result.Notes...)
	outcome := struct {
		declare.Result
		Error string `json:"error,omitempty"`
	}{Result: result}
	if failure != nil {
		outcome.Error = failure.Error()
	}
	return errors.Join(failure, printIndented(command, outcome))
}

func printIndented(command *cobra.Command, value any) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// readInput parses the file at path, or standard input for "-".
func readInput[T any](command *cobra.Command, path string, parse func(io.Reader, string) (T, error)) (parsed T, _ error) {
	if path == "-" {
		return parse(command.InOrStdin(), "stdin")
	}
	file, err := os.Open(path)
	if err != nil {
		return parsed, err
	}
	defer file.Close()
	return parse(file, path)
}

// pairs reads the NAME=VALUE arguments of a repeated flag.
func pairs(flag string, arguments []string) (map[string]string, error) {
	values := map[string]string{}
	for _, argument := range arguments {
		name, value, ok := strings.Cut(argument, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("%s %q is not of the form NAME=VALUE", flag, argument)
		}
		if earlier, twice := values[name]; twice && earlier != value {
			return nil, fmt.Errorf("%s gives %s two values, %q and %q", flag, name, earlier, value)
		}
		values[name] = value
	}
	return values, nil
}
