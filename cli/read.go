package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) readCommand() *cobra.Command {
	request := new(pb.ReadWebPageRequest)
	command := &cobra.Command{
		Use: "read URL", Short: "Print a web article as Markdown", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().BoolVar(&request.AllowPrivateAddress, "allow-private", false, "let this URL be on this computer or a private network")
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		if request.Url = args[0]; !strings.Contains(args[0], "://") {
			request.Url = "https://" + args[0]
		}
		page, err := c.ReadWebPage(ctx, request)
		if fault.Is(err, fault.Forbidden) && !request.GetAllowPrivateAddress() {
			return withAdvice(err, "The flag for that is --allow-private.")
		} else if err != nil {
			return err
		}
		return a.show(page, func() { a.out.Line(view.Plain, "%s", view.Prose(strings.TrimSuffix(page.GetMarkdown(), "\n"))) })
	})
	return command
}
