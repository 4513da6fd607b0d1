package projects

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

func moveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "move OLD NEW", Short: "Have a project follow its folder, which you have moved or renamed", Args: cobra.ExactArgs(2),
		Annotations: cli.AlsoRemote(),
		Long: `Have a project follow its folder, which you have moved or renamed. Its sessions, settings,
trust and linked worktrees come along. No file is moved.`,
		Example: `  mv ~/code/app ~/code/shop
  homebase project move ~/code/app ~/code/shop`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
			from, err := namedFolder(ctx, e, c, args[0])
			if err != nil {
				return err
			}
			to, err := namedFolder(ctx, e, c, args[1])
			if err != nil {
				return err
			}
			moved, err := c.MoveProject(ctx, &pb.MoveProjectRequest{OldDirectory: from, NewDirectory: to})
			if err != nil {
				return err
			}
			trust := "not trusted"
			if moved.GetProject().GetTrust() == pb.Trust_TRUST_GRANTED {
				trust = "trusted"
			}
			return e.Say(moved, "The project and its sessions are now in %s, which is %s.", view.OneLine(moved.GetProject().GetDirectory()), trust)
		}),
	}
}

func removeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "remove FOLDER", Short: "Forget a project and archive its sessions; no file is touched", Args: cobra.ExactArgs(1),
		Annotations: cli.AlsoRemote(),
		Long: `Forget a project, with its trust and its default permission mode, and archive its sessions.
No file is touched. Working in the folder again brings it back, with its other settings.`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	cli.AddYesFlag(command)
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		folder, err := namedFolder(ctx, e, c, args[0])
		if err != nil {
			return err
		}
		if err := e.Confirm(ctx, "Remove the project "+view.OneLine(folder)+" and archive its sessions?", "Nothing was removed."); err != nil {
			return err
		}
		removed, err := c.RemoveProject(ctx, &pb.RemoveProjectRequest{Directory: folder})
		if err != nil {
			return err
		}
		return e.Say(removed, "Removed the project. Its files stay, and %s lists its sessions.", e.Hint("sessions --archived"))
	})
	return command
}

// namedFolder keeps an empty variable in a script from standing for the current folder.
func namedFolder(ctx context.Context, e *cli.Env, c *client.Client, typed string) (string, error) {
	if typed == "" {
		return "", fault.Invalid.New("Name a folder. For the current one, type a dot.")
	}
	return e.Absolute(ctx, c, typed)
}
