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
		Long: `List the conversations that began in ` + cli.AgentTitles("or") + ` itself, in this folder or above it in the worktree.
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
				printProblems(e.Progress(), listed)
				folder := view.OneLine(filepath.Join(directory, added.GetSubfolder()))
				return e.ShowTable(listed, conversationTable(listed.GetConversations()), "There is nothing to import from "+folder+".")
			}
			return importConversation(ctx, e, c, directory, listed, args[0])
		}),
	})
}

// conversationTable has a column for the folder only if some conversation began below the top.
func conversationTable(conversations []*pb.Conversation) [][]string {
	table := [][]string{{"ID", "AGENT", "PROFILE", "ACTIVE", "FOLDER", "TITLE"}}
	for _, c := range conversations {
		// The whole id, because one may start with the time.
		table = append(table, []string{
			c.GetThreadId(), view.Name(c.GetAgent()), c.GetProfile(), view.Moment(c.GetUpdatedAt()), cmp.Or(c.GetSubfolder(), "."), c.GetTitle(),
		})
	}
	if !slices.ContainsFunc(conversations, func(c *pb.Conversation) bool { return c.GetSubfolder() != "" }) {
		folder := slices.Index(table[0], "FOLDER")
		for i, row := range table {
			table[i] = slices.Delete(row, folder, folder+1)
		}
	}
	return table
}

func printProblems(screen *view.Screen, listed *pb.ListImportableResponse) {
	for _, problem := range listed.GetProblems() {
		screen.Line(view.Yellow, "%s", view.Prose(problem))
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
		printProblems(e.Progress(), listed)
		return fault.WithAdvice(err, e.Hint("import")+" lists those of this folder.")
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
