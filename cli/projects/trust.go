package projects

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Trust returns `homebase trust`.
func Trust() *cobra.Command {
	command := &cobra.Command{
		Use: "trust [FOLDER]", Short: "Let a project's hooks, MCP servers, wrapper and set-up run", Args: cobra.MaximumNArgs(1),
		Annotations:       cli.LocalOnly("only someone at the computer may let a project run commands"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	revoke := command.Flags().Bool("revoke", false, "keep them from running")
	command.RunE = cli.Connected(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		added, err := e.AddProject(ctx, c, filepath.Join(args...))
		if err != nil {
			return err
		}
		answered, err := c.TrustProject(ctx, &pb.TrustProjectRequest{ProjectId: added.GetProject().GetId(), Trusted: !*revoke})
		if err != nil {
			return err
		}
		verdict := "apply"
		if *revoke {
			verdict = "stay off"
		}
		return e.Say(answered, "From the next run on, the agent settings, wrapper and set-up of %s %s.", view.OneLine(answered.GetProject().GetDirectory()), verdict)
	})
	return command
}

// OfferTrust asks about a project's agent settings the first time that it has
// any and someone is there to ask.
func OfferTrust(ctx context.Context, e *cli.Env, c *client.Client, keyboard *view.Keyboard, added *pb.AddProjectResponse) error {
	project := added.GetProject()
	if project.GetTrust() != pb.Trust_TRUST_UNSPECIFIED {
		return nil
	}
	settings := agentSettings(ctx, c, added)
	if len(settings) == 0 {
		return nil
	}
	if keyboard == nil || e.Remote != "" {
		e.Progress().Line(view.Yellow, "This project's own agent settings stay off until you run %s.", e.Hint("trust"))
		return nil
	}
	e.Err.Line(view.Bold, "This project has agent settings of its own, which can run commands as you:")
	for _, path := range settings {
		e.Err.Line(view.Plain, "  %s", view.OneLine(path))
	}
	trusted, err := keyboard.Confirm(ctx, "Trust "+view.OneLine(project.GetDirectory())+" and load them?")
	if err != nil {
		return err
	}
	_, err = c.TrustProject(ctx, &pb.TrustProjectRequest{ProjectId: project.GetId(), Trusted: trusted})
	return err
}

// agentSettings falls back to the worktree's if the subfolder's cannot be listed. The run
// then says what is wrong with that folder.
func agentSettings(ctx context.Context, c *client.Client, added *pb.AddProjectResponse) []string {
	if added.GetSubfolder() != "" {
		listed, err := c.ListAgentSettings(ctx, &pb.ListAgentSettingsRequest{ProjectDirectory: client.DirectoryOf(added), Subfolder: added.GetSubfolder()})
		if err == nil {
			return listed.GetPaths()
		}
	}
	return added.GetWorktree().GetAgentSettings()
}
