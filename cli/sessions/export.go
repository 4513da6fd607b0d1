package sessions

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/client"
)

// Export returns `homebase export`.
func Export() *cobra.Command {
	var thread string
	command := &cobra.Command{
		Use: "export SESSION", Short: "Print a session as Markdown, without its commands' output", Args: cobra.ExactArgs(1),
		Annotations: cli.AlsoRemote(),
		Example:     "  homebase export 3f2a > session.md",
	}
	cli.AddThreadFlag(command, &thread)
	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
		threadID, err := c.FindThread(ctx, session, thread)
		if err != nil {
			return err
		}
		if !e.JSON {
			raw := e.Out.Raw()
			return errors.Join(c.Export(ctx, session.GetId(), threadID, raw), raw.Close())
		}
		var whole strings.Builder
		if err := c.Export(ctx, session.GetId(), threadID, &whole); err != nil {
			return err
		}
		return e.Out.Encode(&pb.ExportSessionResponse{Markdown: whole.String()})
	})
}
