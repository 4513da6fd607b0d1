package sessions

import (
	"cmp"
	"context"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Watch returns `homebase watch`.
func Watch() *cobra.Command {
	var (
		follow bool
		count  int32
		thread string
	)
	command := &cobra.Command{
		Use:         "watch SESSION",
		Short:       "Show a session's timeline and follow it",
		Annotations: cli.AlsoRemote(),
		Long: "Show a session's timeline and follow it. On a terminal it asks you about each request.\n" +
			"Ctrl-C leaves the agent working. With --json, each line is a change as in timeline.watch.",
		Args: cobra.ExactArgs(1),
	}
	command.Flags().BoolVar(&follow, "follow", true, "keep printing what happens")
	command.Flags().Int32VarP(&count, "rows", "n", 100, "how many past rows to print")
	cli.AddThreadFlag(command, &thread)

	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
		threadID, err := c.FindThread(ctx, session, thread)
		if err != nil {
			return err
		}
		if threadID != "" && follow {
			e.Progress().Line(view.Dim, "A subagent's requests appear in %s.", e.Hint("watch %s", view.ShortID(session.GetId())))
		}
		page, err := c.ListRows(ctx, &pb.ListRowsRequest{AppSessionId: session.GetId(), ThreadId: threadID, PageSize: count})
		if err != nil {
			return err
		}
		transcript := view.NewTranscript(e.Out, opener(e, session))
		defer transcript.Close()
		f := &follower{client: c, sessionID: session.GetId(), remarks: e.Progress(), show: func(change *pb.WatchRowsResponse) error {
			err := e.Show(change, func() { transcript.Apply(change) })
			return cmp.Or(err, e.Out.Err())
		}}
		if keyboard := e.Keyboard(); keyboard != nil && follow && e.Out.IsTerminal() {
			f.decide, f.attended = keyboard.Decide, true
		}
		for _, row := range page.GetRows() {
			if err := f.receive(&pb.WatchRowsResponse{Seq: row.GetSeq(), Change: &pb.WatchRowsResponse_Upsert{Upsert: row}}); err != nil {
				return err
			}
		}
		if threadID == "" && !e.JSON {
			if session.GetQueueHeld() {
				transcript.Close()
				warnIfHeld(e, session)
			}
			offerToContinue(e, session)
		}
		if !follow {
			return nil
		}
		err = f.follow(ctx, func(ctx context.Context, yield func(*pb.WatchRowsResponse, error) bool) {
			c.RowChanges(ctx, session.GetId(), threadID, page.GetSeq())(yield)
		})
		if ctx.Err() == nil {
			return err
		}
		return nil
	})
}

// opener returns what gives the command that shows a file of a session's worktree.
func opener(e *cli.Env, session *pb.Session) func(path string) string {
	return func(path string) string {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		verb := "open"
		if e.Remote != "" {
			verb = "get"
		}
		return e.Hint("%s --session %s %s", verb, view.ShortID(session.GetId()), shellquote.Join(path))
	}
}
