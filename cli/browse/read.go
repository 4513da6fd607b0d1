package browse

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// Read returns `homebase read`.
func Read() *cobra.Command {
	request := new(pb.ReadWebPageRequest)
	command := &cobra.Command{
		Use: "read URL", Short: "Print a web article as Markdown", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		Annotations: cli.AlsoRemote(),
	}
	command.Flags().BoolVar(&request.AllowPrivateAddress, "allow-private", false, "let this URL be on this computer or a private network")
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		request.Url = args[0]
		if !strings.Contains(args[0], "://") {
			request.Url = "https://" + args[0]
		}
		page, err := c.ReadWebPage(ctx, request)
		if fault.Is(err, fault.Forbidden) && !request.GetAllowPrivateAddress() {
			return fault.WithAdvice(err, "The flag for that is --allow-private.")
		} else if err != nil {
			return err
		}
		return e.Say(page, "%s", view.Prose(strings.TrimSuffix(page.GetMarkdown(), "\n")))
	})
	return command
}
