package rawapi

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
)

// Token returns `homebase token`.
func Token() *cobra.Command {
	return &cobra.Command{
		Use: "token", Short: "Print the bearer token for HTTP", Args: cobra.NoArgs,
		Annotations: cli.LocalOnly("it reads the computer's data folder"),
		RunE: cli.Run(func(_ context.Context, e *cli.Env, _ []string) error {
			if err := e.Dir.Create(); err != nil {
				return err
			}
			token, err := e.Dir.Token()
			if err != nil {
				return err
			}
			return e.Say(view.Fields{"token": token}, "%s", token)
		}),
	}
}
