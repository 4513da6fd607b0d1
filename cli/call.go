package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/rpc"
)

func (a *app) callCommand() *cobra.Command {
	var key string
	command := &cobra.Command{
		Use:     "call METHOD [JSON | -]",
		Short:   "Call any public method and print its result as JSON",
		Example: `  homebase call session.list '{"pageSize": 5}'`,
		Args:    cobra.RangeArgs(1, 2),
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
	command.Flags().StringVar(&key, "idempotency-key", "", "makes a repeat of this call return its first result")
	command.RunE = a.connected(func(ctx context.Context, c *client, args []string) error {
		method, ok := api.ByName(args[0])
		if !ok {
			return fault.UnknownMethod.New("There is no method %q. %s lists them.", args[0], a.hint("call --help"))
		}
		request := method.NewRequest()
		if len(args) > 1 {
			params, err := a.readText(ctx, args[1:])
			if err != nil {
				return err
			}
			if err := jsoncodec.Unmarshal([]byte(params), request); err != nil {
				return err
			}
		}
		ctx, err := rpc.WithIdempotencyKey(ctx, key)
		if err != nil {
			return err
		}
		return rpc.Call(ctx, c.conn, method, request, a.printJSON)
	})
	return command
}

func methodNames() (names []string) {
	for _, method := range api.Public() {
		names = append(names, method.Public.GetName())
	}
	return names
}
