package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

func (a *app) subagentsCommand() *cobra.Command {
	command := &cobra.Command{Use: "subagents SESSION", Short: "List a session's subagents", Args: cobra.ExactArgs(1)}
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) error {
		listed, err := c.ListThreads(ctx, &pb.ListThreadsRequest{AppSessionId: session.GetId()})
		if err != nil {
			return err
		}
		return a.show(listed, func() {
			if len(listed.GetRows()) == 0 {
				a.err.Line(view.Plain, "This session has had no subagents.")
				return
			}
			table := [][]string{{"THREAD", "STATE", "STARTED", "TITLE", "RESULT"}}
			for _, row := range listed.GetRows() {
				subagent := row.GetSubagent()
				table = append(table, []string{
					view.ShortID(subagent.GetThreadId()), view.Outcome(row), view.Moment(row.GetCreatedAt()),
					view.Excerpt(subagent.GetTitle()), view.Excerpt(subagent.GetResult()),
				})
			}
			a.out.Table(table)
			a.err.Line(view.Dim, "%s shows what one did.", a.hint("watch %s --thread THREAD", view.ShortID(session.GetId())))
		})
	})
}

// A thread is a subagent that byPrefix can find.
type thread struct{ *pb.Subagent }

func (t thread) GetId() string { return t.GetThreadId() } //nolint:revive // As protobuf spells it.

func (c *client) threads(ctx context.Context, session *pb.Session) (threads []thread, err error) {
	listed, err := c.ListThreads(ctx, &pb.ListThreadsRequest{AppSessionId: session.GetId()})
	for _, row := range listed.GetRows() {
		threads = append(threads, thread{row.GetSubagent()})
	}
	return threads, err
}

// threadID completes the start of a thread's id. No start means the session's own
// timeline, whose id is empty.
func (c *client) threadID(ctx context.Context, session *pb.Session, prefix string) (string, error) {
	if prefix == "" {
		return "", nil
	}
	threads, err := c.threads(ctx, session)
	if err != nil {
		return "", err
	}
	found, err := byPrefix(threads, "subagent of this session", prefix)
	return found.GetId(), err
}

func (a *app) addThreadFlag(command *cobra.Command, prefix *string) {
	command.Flags().StringVar(prefix, "thread", "", "the timeline of the subagent with this `id` instead")
	_ = command.RegisterFlagCompletionFunc("thread", func(command *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.suggest(command, func(ctx context.Context, c *client) (ids []cobra.Completion, err error) {
			session, err := c.session(ctx, joinWords(args))
			if err != nil {
				return nil, err
			}
			threads, err := c.threads(ctx, session)
			for _, t := range threads {
				ids = append(ids, cobra.CompletionWithDesc(view.ShortID(t.GetId()), view.OneLine(t.GetTitle())))
			}
			return ids, err
		})
	})
}
