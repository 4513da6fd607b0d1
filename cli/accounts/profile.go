// Package accounts has the commands that sign in to an agent, keep its profiles and show its usage.
package accounts

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

const whichFolders = "which config folders the agents use is decided at the computer itself"

// Profile returns `homebase profile`.
func Profile() *cobra.Command {
	list := cli.Starting(listProfiles)
	command := &cobra.Command{
		Use: "profile", Short: "List, add, change or remove profiles, which are accounts with an agent", Args: cobra.NoArgs, RunE: list,
		Annotations: cli.AlsoRemote(),
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the profiles and their config folders", Args: cobra.NoArgs, RunE: list, Annotations: cli.AlsoRemote()},
		addProfileCommand(), setProfileCommand(), removeProfileCommand(),
	)
	return command
}

func listProfiles(ctx context.Context, e *cli.Env, c *client.Client, _ []string) error {
	listed, err := c.ListProfiles(ctx, new(pb.ListProfilesRequest))
	if err != nil {
		return err
	}
	table := [][]string{{"AGENT", "NAME", "FOLDER"}}
	for _, profile := range listed.GetProfiles() {
		name := cmp.Or(profile.GetName(), cli.DefaultProfile)
		table = append(table, []string{view.Name(profile.GetAgent()), name, cmp.Or(profile.GetDirectory(), "(the agent's own)")})
	}
	return e.ShowTable(listed, table, "")
}

func addProfileCommand() *cobra.Command {
	request := new(pb.AddProfileRequest)
	command := &cobra.Command{
		Use: "add --agent AGENT NAME [FOLDER]", Short: "Add a profile, with a new config folder or one that you have", Args: cobra.RangeArgs(1, 2),
		Annotations: cli.LocalOnly(whichFolders),
		Example: `  homebase profile add --agent codex work
  homebase profile add --agent claude work ~/.claude-work`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	requireAgentFlag(command, &request.Agent)
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) (err error) {
		request.Name = args[0]
		if len(args) > 1 {
			request.Directory, err = filepath.Abs(args[1])
			if err != nil {
				return err
			}
		}
		added, err := c.AddProfile(ctx, request)
		if err != nil {
			return err
		}
		return e.Show(added, func() {
			e.Out.Line(view.Plain, "The profile's config folder is %s.", view.OneLine(added.GetProfile().GetDirectory()))
			flags := AccountFlags(request.GetAgent(), request.GetName())
			e.Err.Line(view.Dim, "%s signs in, and %s uses it.", e.Hint("login %s", flags), e.Hint(`run %s "..."`, flags))
		})
	})
	return command
}

func removeProfileCommand() *cobra.Command {
	request := new(pb.RemoveProfileRequest)
	command := &cobra.Command{
		Use: "remove --agent AGENT NAME", Short: "Forget a profile, and leave its folder", Args: cobra.ExactArgs(1),
		Annotations:       cli.LocalOnly(whichFolders),
		ValidArgsFunction: cli.CompleteProfile,
	}
	requireAgentFlag(command, &request.Agent)
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		request.Name = args[0]
		removed, err := c.RemoveProfile(ctx, request)
		if err != nil {
			return err
		}
		return e.Say(removed, "Removed. Its folder stays, with its sign-in and history.")
	})
	return command
}

func requireAgentFlag(command *cobra.Command, agent *pb.Agent) {
	cli.AddEnumFlag(command, agent, "agent", "whose account it is")
	_ = command.MarkFlagRequired("agent")
}

// AccountFlags are the flags that choose a profile, for a hint.
func AccountFlags(agent pb.Agent, profile string) string {
	if profile == "" {
		return "--agent " + view.Name(agent)
	}
	return "--agent " + view.Name(agent) + " --profile " + profile
}
