package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import [ID]",
		Short: "List this folder's conversations from the agents' own terminals, or make one a session",
		Long: `List the conversations that began in Codex or Claude Code itself, in this folder or above it in the worktree.
With an ID, or the start of one, make that conversation a session with its whole history,
and print the session's id. Importing it again adds only what is new.`,
		Example: `  homebase import
  homebase import 8b802f6a`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.starting(func(ctx context.Context, c *client, args []string) error {
			added, err := c.addProject(ctx, "")
			if err != nil {
				return err
			}
			directory := added.GetWorktree().GetDirectory()
			listed, err := c.ListImportable(ctx, &pb.ListImportableRequest{ProjectDirectory: directory, Subfolder: added.GetSubfolder()})
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.show(listed, func() { a.printImportable(filepath.Join(directory, added.GetSubfolder()), listed) })
			}
			return a.importConversation(ctx, c, directory, listed, args[0])
		}),
	}
}

func (a *app) printImportable(directory string, listed *pb.ListImportableResponse) {
	a.printProblems(listed)
	if len(listed.GetConversations()) == 0 {
		a.err.Line(view.Plain, "There is nothing to import from %s.", view.OneLine(directory))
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
	a.out.Table(rows)
}

func (a *app) printProblems(listed *pb.ListImportableResponse) {
	for _, problem := range listed.GetProblems() {
		a.progress().Line(view.Yellow, "%s", view.Prose(problem))
	}
}

// An importable is a conversation that byPrefix can find.
type importable struct{ *pb.Conversation }

func (i importable) GetId() string { return i.GetThreadId() } //nolint:revive // As protobuf spells it.

// importedFrom returns the conversations of a worktree's sessions.
func (c *client) importedFrom(ctx context.Context, directory string) (conversations []importable, err error) {
	for _, archived := range []bool{false, true} {
		sessions, err := c.allSessions(ctx, archived)
		if err != nil {
			return nil, err
		}
		for _, s := range sessions {
			if s.GetProjectDirectory() == directory {
				conversations = append(conversations, importable{&pb.Conversation{Agent: s.GetAgent(), Profile: s.GetProfile(), ThreadId: s.GetAgentThreadId()}})
			}
		}
	}
	return conversations, nil
}

func (a *app) importConversation(ctx context.Context, c *client, directory string, listed *pb.ListImportableResponse, prefix string) error {
	candidates, err := c.importedFrom(ctx, directory)
	if err != nil {
		return err
	}
	for _, conversation := range listed.GetConversations() {
		candidates = append(candidates, importable{conversation})
	}
	chosen, err := byPrefix(candidates, "conversation", prefix)
	if fault.Is(err, fault.NotFound) {
		a.printProblems(listed)
		return withAdvice(err, a.hint("import")+" lists those of this folder.")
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
	return a.show(imported, func() {
		id := imported.GetSession().GetId()
		a.out.Line(view.Plain, "%s", id)
		a.progress().Line(view.Dim, "Imported. %s shows it, and %s continues it.", a.hint("watch %s", view.ShortID(id)), a.hint(`run --session %s "..."`, view.ShortID(id)))
	})
}
