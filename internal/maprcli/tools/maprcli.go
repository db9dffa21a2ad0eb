package tools

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rivulet-streams/rivulet/internal/maprcli"
	"github.com/rivulet-streams/rivulet/internal/maprrest"
)

// Maprcli is the maprcli program.
func Maprcli(ctx context.Context, env Env, args []string) int {
	if len(args) > 0 && (args[0] == "completion" || args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd) {
		return complete(ctx, env, args)
	}
	in, err := maprcli.Parse(args)
	if err == nil && in.Help {
		fmt.Fprint(env.Stdout, in.Usage)
		return 0
	}
	var reply maprrest.Reply
	var afterword string
	if err != nil {
		reply, afterword = maprcli.Misuse(err), in.Usage
	} else if reply, err = send(ctx, env, in); err != nil {
		reply = maprcli.Undelivered(err)
	} else if reply.Err() == nil && in.Warning != "" {
		afterword = in.Warning + "\n"
	}
	if err := in.Format.Print(env.Stdout, env.Stderr, reply); err != nil {
		fmt.Fprintln(env.Stderr, "maprcli:", err)
		return 1
	}
	fmt.Fprint(env.Stderr, afterword)
	if reply.Err() != nil {
		return 1
	}
	return 0
}

func send(ctx context.Context, env Env, in maprcli.Invocation) (maprrest.Reply, error) {
	cfg, err := env.Connect(ctx)
	if err != nil {
		return maprrest.Reply{}, err
	}
	rest := REST(cfg)
	defer rest.HTTP.CloseIdleConnections()
	return rest.Call(ctx, in.Command, in.Params)
}

// complete uses Cobra for its shell scripts and their protocol. Cobra cannot
// parse the commands themselves, since it reads -path as four short flags.
func complete(ctx context.Context, env Env, args []string) int {
	root := &cobra.Command{
		Use:                "maprcli",
		Args:               cobra.ArbitraryArgs,
		DisableFlagParsing: true,
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			return maprcli.Complete(args, typed), cobra.ShellCompDirectiveNoFileComp
		},
	}
	root.SetArgs(args)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	if root.ExecuteContext(ctx) != nil {
		return 1
	}
	return 0
}
