package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

func (a *app) exportCommand() *cobra.Command {
	var thread string
	command := &cobra.Command{
		Use: "export SESSION", Short: "Print a session as Markdown, without its commands' output", Args: cobra.ExactArgs(1),
		Example: "  homebase export 3f2a > session.md",
	}
	a.addThreadFlag(command, &thread)
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) error {
		threadID, err := c.threadID(ctx, session, thread)
		if err != nil {
			return err
		}
		if !a.json {
			raw := a.out.Raw()
			return errors.Join(c.export(ctx, session.GetId(), threadID, raw), raw.Close())
		}
		var whole strings.Builder
		if err := c.export(ctx, session.GetId(), threadID, &whole); err != nil {
			return err
		}
		return a.printJSON(&pb.ExportSessionResponse{Markdown: whole.String()})
	})
}

func (c *client) export(ctx context.Context, sessionID, threadID string, into io.Writer) error {
	for page, err := range pages(func(token string) (*pb.ExportSessionResponse, error) {
		return c.ExportSession(ctx, &pb.ExportSessionRequest{AppSessionId: sessionID, ThreadId: threadID, PageToken: token})
	}) {
		if err != nil {
			return err
		}
		if _, err := io.WriteString(into, page.GetMarkdown()); err != nil {
			return err
		}
	}
	return nil
}
