package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) projectMoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "move OLD NEW", Short: "Have a project follow its folder, which you have moved or renamed", Args: cobra.ExactArgs(2),
		Long: `Have a project follow its folder, which you have moved or renamed. Its sessions, settings,
trust and linked worktrees come along. No file is moved.`,
		Example: `  mv ~/code/app ~/code/shop
  homebase project move ~/code/app ~/code/shop`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: a.starting(func(ctx context.Context, c *client, args []string) error {
			from, err := c.namedFolder(ctx, args[0])
			if err != nil {
				return err
			}
			to, err := c.namedFolder(ctx, args[1])
			if err != nil {
				return err
			}
			moved, err := c.MoveProject(ctx, &pb.MoveProjectRequest{OldDirectory: from, NewDirectory: to})
			if err != nil {
				return err
			}
			return a.show(moved, func() { a.printMoved(moved.GetProject()) })
		}),
	}
}

func (a *app) printMoved(project *pb.Project) {
	trust := "not trusted"
	if project.GetTrust() == pb.Trust_TRUST_GRANTED {
		trust = "trusted"
	}
	a.out.Line(view.Plain, "The project and its sessions are now in %s, which is %s.", view.OneLine(project.GetDirectory()), trust)
}

func (a *app) projectRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "remove FOLDER", Short: "Forget a project and archive its sessions; no file is touched", Args: cobra.ExactArgs(1),
		Long: `Forget a project, with its trust and its default permission mode, and archive its sessions.
No file is touched. Working in the folder again brings it back, with its other settings.`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	yes := command.Flags().BoolP("yes", "y", false, "do not ask on a terminal")
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		folder, err := c.namedFolder(ctx, args[0])
		if err != nil {
			return err
		}
		if !*yes {
			if err := a.confirmRemoval(ctx, folder); err != nil {
				return err
			}
		}
		removed, err := c.RemoveProject(ctx, &pb.RemoveProjectRequest{Directory: folder})
		if err != nil {
			return err
		}
		return a.show(removed, func() {
			a.out.Line(view.Plain, "Removed the project. Its files stay, and %s lists its sessions.", a.hint("sessions --archived"))
		})
	})
	return command
}

// confirmRemoval passes if nobody is there to ask, since nothing is deleted.
func (a *app) confirmRemoval(ctx context.Context, folder string) error {
	keyboard := a.confirmationKeyboard()
	if keyboard == nil {
		return nil
	}
	sure, err := keyboard.Confirm(ctx, "Remove the project "+view.OneLine(folder)+" and archive its sessions?")
	if err == nil && !sure {
		return fault.Canceled.New("Nothing was removed.")
	}
	return err
}

// namedFolder keeps an empty variable in a script from standing for the current folder.
func (c *client) namedFolder(ctx context.Context, typed string) (string, error) {
	if typed == "" {
		return "", fault.Invalid.New("Name a folder. For the current one, type a dot.")
	}
	return c.absolute(ctx, typed)
}
