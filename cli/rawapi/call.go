// Package rawapi has the commands for using the API directly.
package rawapi

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/rpc"
)

// Call returns `homebase call`.
func Call() *cobra.Command {
	command := &cobra.Command{
		Use:         "call METHOD [JSON | -]",
		Short:       "Call any public method and print its result as JSON",
		Annotations: cli.AlsoRemote(),
		Example:     `  homebase call session.list '{"pageSize": 5}'`,
		Args:        cobra.RangeArgs(1, 2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			unfit := func(name string) bool { return len(args) > 0 || !strings.HasPrefix(name, typed) }
			return slices.DeleteFunc(methodNames(), unfit), cobra.ShellCompDirectiveNoFileComp
		},
	}
	// Every process builds this command, and only its help needs every method.
	command.SetHelpFunc(func(command *cobra.Command, args []string) {
		command.Long = "Call any public method and print its result as JSON; a stream prints a line for each item.\n\n" +
			"Methods: " + view.List(methodNames()) + "."
		command.Parent().HelpFunc()(command, args)
	})
	key := command.Flags().String("idempotency-key", "", "makes a repeat of this call return its first result")
	command.RunE = cli.Connected(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		method, ok := api.ByName(args[0])
		if !ok {
			return fault.UnknownMethod.New("There is no method %q. %s lists them.", args[0], e.Hint("call --help"))
		}
		request := method.NewRequest()
		if len(args) > 1 {
			params, err := e.ReadText(ctx, args[1:])
			if err != nil {
				return err
			}
			if err := jsoncodec.Unmarshal([]byte(params), request); err != nil {
				return err
			}
		}
		ctx, err := rpc.WithIdempotencyKey(ctx, *key)
		if err != nil {
			return err
		}
		return rpc.Call(ctx, c.Conn, method, request, func(item proto.Message) error { return e.Out.Encode(item) })
	})
	return cli.WithEncodingFlag(command)
}

func methodNames() (names []string) {
	for _, method := range api.Public() {
		names = append(names, method.Public.GetName())
	}
	return names
}
