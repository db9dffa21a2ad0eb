package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rivulet-streams/rivulet/client"
	"github.com/rivulet-streams/rivulet/internal/locate"
	"github.com/rivulet-streams/rivulet/stream"
)

// controls are the test controls of the broker that a command has found.
type controls struct {
	client.Controls
	offline bool
}

type runner = func(*cobra.Command, []string) error

// controlling runs a command on the broker that find finds.
func controlling(find func(context.Context) (*locate.Connection, error), run func(*cobra.Command, controls, []string) error) runner {
	return func(command *cobra.Command, args []string) (err error) {
		connection, err := find(command.Context())
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, connection.Close()) }()
		admin, err := client.NewAdmin(connection.Config)
		if err != nil {
			return err
		}
		defer admin.Close()
		return run(command, controls{admin.Controls(), connection.Offline}, args)
	}
}

// family returns a command that only holds others. Cobra would answer a mistyped
// one with help and the status 0, which a script takes for success.
func family(command *cobra.Command, members ...*cobra.Command) *cobra.Command {
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name one of its commands, such as %s", members[0].Name())
		}
		return cobra.NoArgs(command, args)
	}
	command.Run = func(*cobra.Command, []string) {}
	command.AddCommand(members...)
	return command
}

// period is a flag that takes days and weeks too.
type period time.Duration

func (p *period) Set(text string) error { return (*stream.Duration)(p).UnmarshalText([]byte(text)) }
func (p *period) String() string        { return stream.Duration(*p).String() }
func (*period) Type() string            { return "duration" }
