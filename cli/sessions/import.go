package sessions

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// Import returns `homebase import`.
func Import() *cobra.Command {
	return cli.WithProjectFlag(&cobra.Command{
		Use:         "import [ID]",
		Short:       "List this folder's conversations from the agents' own terminals, or make one a session",
		Annotations: cli.AlsoRemote(),
		Long: `List the conversations that began in Codex or Claude Code itself, in this folder or above it in the worktree.
With an ID, or the start of one, make that conversation a session with its whole history,
and print the session's id. Importing it again adds only what is new.`,
		Example: `  homebase import
  homebase import 8b802f6a`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
			added, err := e.AddProject(ctx, c, "")
			if err != nil {
				return err
			}
			directory := added.GetWorktree().GetDirectory()
			listed, err := c.ListImportable(ctx, &pb.ListImportableRequest{ProjectDirectory: directory, Subfolder: added.GetSubfolder()})
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return e.Show(listed, func() { printImportable(e, filepath.Join(directory, added.GetSubfolder()), listed) })
			}
			return importConversation(ctx, e, c, directory, listed, args[0])
		}),
	})
}

func printImportable(e *cli.Env, directory string, listed *pb.ListImportableResponse) {
	printProblems(e, listed)
	if len(listed.GetConversations()) == 0 {
		e.Err.Line(view.Plain, "There is nothing to import from %s.", view.OneLine(directory))
		return
	}
	rows := [][]string{{"ID", "AGENT", "PROFILE", "ACTIVE", "TITLE"}}
	for _, c := range listed.GetConversations() {
		// In full, because Codex's ids start with the time.
		rows = append(rows, []string{
			c.GetThreadId(), view.Name(c.GetAgent()), c.GetProfile(), view.Moment(c.GetUpdatedAt()), c.GetTitle(),
		})
	}
	if slices.ContainsFunc(listed.GetConversations(), func(c *pb.Conversation) bool { return c.GetSubfolder() != "" }) {
		const beforeTitle = 4
		rows[0] = slices.Insert(rows[0], beforeTitle, "FOLDER")
		for i, c := range listed.GetConversations() {
			rows[i+1] = slices.Insert(rows[i+1], beforeTitle, cmp.Or(c.GetSubfolder(), "."))
		}
	}
	e.Out.Table(rows)
}

func printProblems(e *cli.Env, listed *pb.ListImportableResponse) {
	for _, problem := range listed.GetProblems() {
		e.Progress().Line(view.Yellow, "%s", view.Prose(problem))
	}
}

// importedFrom returns the conversations of a worktree's sessions.
func importedFrom(ctx context.Context, c *client.Client, directory string) (conversations []*pb.Conversation, err error) {
	for _, archived := range []bool{false, true} {
		sessions, err := c.AllSessions(ctx, archived)
		if err != nil {
			return nil, err
		}
		for _, s := range sessions {
			if s.GetProjectDirectory() == directory {
				conversations = append(conversations, &pb.Conversation{Agent: s.GetAgent(), Profile: s.GetProfile(), ThreadId: s.GetAgentThreadId()})
			}
		}
	}
	return conversations, nil
}

func importConversation(ctx context.Context, e *cli.Env, c *client.Client, directory string, listed *pb.ListImportableResponse, prefix string) error {
	candidates, err := importedFrom(ctx, c, directory)
	if err != nil {
		return err
	}
	candidates = append(candidates, listed.GetConversations()...)
	chosen, err := client.ByPrefix(candidates, (*pb.Conversation).GetThreadId, "conversation", prefix)
	if fault.Is(err, fault.NotFound) {
		printProblems(e, listed)
		return cli.WithAdvice(err, e.Hint("import")+" lists those of this folder.")
	} else if err != nil {
		return err
	}
	imported, err := c.ImportSession(ctx, &pb.ImportSessionRequest{
		ProjectDirectory: directory, Subfolder: chosen.GetSubfolder(),
		Agent: chosen.GetAgent(), ThreadId: chosen.GetThreadId(), Profile: chosen.GetProfile(),
	})
	if err != nil {
		return err
	}
	return e.Show(imported, func() {
		id := imported.GetSession().GetId()
		e.Out.Line(view.Plain, "%s", id)
		e.Progress().Line(view.Dim, "Imported. %s shows it, and %s continues it.", e.Hint("watch %s", view.ShortID(id)), e.Hint(`run --session %s "..."`, view.ShortID(id)))
	})
}
