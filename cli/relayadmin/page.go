package relayadmin

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/web"
)

const hostingAdvice = `The web client is in %s.
Serve it over HTTPS, at the root of a host that serves nothing else, with index.html for any path that is no file.
The pages carry their own policies. Add these headers if you can:
%s
Then join the relay with %s. After an upgrade, write the files again.`

func relayPageCommand() *cobra.Command {
	return &cobra.Command{
		Use: "page DIR", Short: "Write the web client's files, to host them elsewhere than at the relay", Args: cobra.ExactArgs(1),
		RunE: cli.Run(func(_ context.Context, e *cli.Env, args []string) error {
			folder := args[0]
			if entries, _ := os.ReadDir(folder); len(entries) > 0 {
				return fault.Invalid.New("%q is not empty. Name a new folder.", folder)
			}
			if err := web.Export(web.Bundle, folder); err != nil {
				return fault.Invalid.New("The page cannot be written: %v.", err)
			}
			return e.Say(view.Fields{"directory": folder}, hostingAdvice, view.OneLine(folder), web.HostingHeaders, e.Hint("link RELAY_URL --page PAGE_URL"))
		}),
	}
}
