package sessions

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Subagents returns `homebase subagents`.
func Subagents() *cobra.Command {
	command := &cobra.Command{Use: "subagents SESSION", Short: "List a session's subagents", Args: cobra.ExactArgs(1), Annotations: cli.AlsoRemote()}
	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
		listed, err := c.ListThreads(ctx, &pb.ListThreadsRequest{AppSessionId: session.GetId()})
		if err != nil {
			return err
		}
		table := [][]string{{"THREAD", "STATE", "STARTED", "TITLE", "RESULT"}}
		for _, row := range listed.GetRows() {
			subagent := row.GetSubagent()
			table = append(table, []string{
				view.ShortID(subagent.GetThreadId()), view.Outcome(row), view.Moment(row.GetCreatedAt()),
				view.Excerpt(subagent.GetTitle()), view.Excerpt(subagent.GetResult()),
			})
		}
		err = e.ShowTable(listed, table, "This session has had no subagents.")
		if len(listed.GetRows()) > 0 {
			e.Progress().Line(view.Dim, "%s shows what one did.", e.Hint("watch %s --thread THREAD", view.ShortID(session.GetId())))
		}
		return err
	})
}
