package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

func (a *app) watchCommand() *cobra.Command {
	var (
		follow bool
		count  int32
		thread string
	)
	command := &cobra.Command{
		Use:   "watch SESSION",
		Short: "Show a session's timeline and follow it",
		Long: "Show a session's timeline and follow it. On a terminal it asks you about each request.\n" +
			"Ctrl-C leaves the agent working. With --json, each line is a change as in timeline.watch.",
		Args: cobra.ExactArgs(1),
	}
	command.Flags().BoolVar(&follow, "follow", true, "keep printing what happens")
	command.Flags().Int32VarP(&count, "rows", "n", 100, "how many past rows to print")
	a.addThreadFlag(command, &thread)

	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) error {
		threadID, err := c.threadID(ctx, session, thread)
		if err != nil {
			return err
		}
		if threadID != "" && follow {
			a.progress().Line(view.Dim, "A subagent's requests appear in %s.", a.hint("watch %s", view.ShortID(session.GetId())))
		}
		page, err := c.ListRows(ctx, &pb.ListRowsRequest{AppSessionId: session.GetId(), ThreadId: threadID, PageSize: count})
		if err != nil {
			return err
		}
		transcript := view.NewTranscript(a.out, a.opener(session))
		defer transcript.Close()
		f := &follower{client: c, sessionID: session.GetId(), threadID: threadID, remarks: a.progress(), show: func(change *pb.WatchRowsResponse) error {
			err := a.show(change, func() { transcript.Apply(change) })
			return cmp.Or(err, a.out.Err())
		}}
		if keyboard := a.keyboard(); keyboard != nil && follow && a.out.IsTerminal() {
			f.decide, f.attended = keyboard.Decide, true
		}
		for _, row := range page.GetRows() {
			if err := f.receive(&pb.WatchRowsResponse{Seq: row.GetSeq(), Change: &pb.WatchRowsResponse_Upsert{Upsert: row}}); err != nil {
				return err
			}
		}
		if threadID == "" && !a.json {
			if session.GetQueueHeld() {
				transcript.Close()
				a.warnIfHeld(session)
			}
			a.offerToContinue(session)
		}
		if !follow {
			return nil
		}
		if err := f.follow(ctx, page.GetSeq()); ctx.Err() == nil {
			return err
		}
		return nil
	})
}
