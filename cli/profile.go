package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

// defaultProfile is what people call the profile whose name is empty.
const defaultProfile = "default"

func (a *app) profileCommand() *cobra.Command {
	list := a.starting(a.listProfiles)
	command := &cobra.Command{
		Use: "profile", Short: "List, add, change or remove profiles, which are accounts with an agent", Args: cobra.NoArgs, RunE: list,
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the profiles and their config folders", Args: cobra.NoArgs, RunE: list},
		a.addProfileCommand(), a.setProfileCommand(), a.removeProfileCommand(),
	)
	return command
}

func (a *app) listProfiles(ctx context.Context, c *client, _ []string) error {
	listed, err := c.ListProfiles(ctx, new(pb.ListProfilesRequest))
	if err != nil {
		return err
	}
	return a.show(listed, func() {
		table := [][]string{{"AGENT", "NAME", "FOLDER"}}
		for _, profile := range listed.GetProfiles() {
			table = append(table, []string{
				view.Name(profile.GetAgent()), cmp.Or(profile.GetName(), defaultProfile), cmp.Or(profile.GetDirectory(), "(the agent's own)"),
			})
		}
		a.out.Table(table)
	})
}

func (a *app) addProfileCommand() *cobra.Command {
	request := new(pb.AddProfileRequest)
	command := &cobra.Command{
		Use: "add --agent AGENT NAME [FOLDER]", Short: "Add a profile, with a new config folder or one that you have", Args: cobra.RangeArgs(1, 2),
		Example: `  homebase profile add --agent codex work
  homebase profile add --agent claude work ~/.claude-work`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	requireAgentFlag(command, &request.Agent)
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) (err error) {
		if request.Name = args[0]; len(args) > 1 {
			if request.Directory, err = filepath.Abs(args[1]); err != nil {
				return err
			}
		}
		added, err := c.AddProfile(ctx, request)
		if err != nil {
			return err
		}
		return a.show(added, func() {
			a.out.Line(view.Plain, "The profile's config folder is %s.", view.OneLine(added.GetProfile().GetDirectory()))
			flags := accountFlags(request.GetAgent(), request.GetName())
			a.err.Line(view.Dim, "%s signs in, and %s uses it.", a.hint("login %s", flags), a.hint(`run %s "..."`, flags))
		})
	})
	return command
}

func (a *app) removeProfileCommand() *cobra.Command {
	request := new(pb.RemoveProfileRequest)
	command := &cobra.Command{
		Use: "remove --agent AGENT NAME", Short: "Forget a profile, and leave its folder", Args: cobra.ExactArgs(1),
		ValidArgsFunction: a.completeProfile,
	}
	requireAgentFlag(command, &request.Agent)
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		request.Name = args[0]
		removed, err := c.RemoveProfile(ctx, request)
		if err != nil {
			return err
		}
		return a.show(removed, func() { a.out.Line(view.Plain, "Removed. Its folder stays, with its sign-in and history.") })
	})
	return command
}

func requireAgentFlag(command *cobra.Command, agent *pb.Agent) {
	addEnumFlag(command, agent, "agent", "whose account it is")
	_ = command.MarkFlagRequired("agent")
}

func (a *app) addProfileFlag(command *cobra.Command, name *string, usage string) {
	command.Flags().StringVar(name, "profile", "", usage)
	_ = command.RegisterFlagCompletionFunc("profile", a.completeProfile)
}

func (a *app) completeProfile(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.suggest(command, func(ctx context.Context, c *client) (names []cobra.Completion, err error) {
		listed, err := c.ListProfiles(ctx, new(pb.ListProfilesRequest))
		for _, profile := range listed.GetProfiles() {
			if name := cmp.Or(profile.GetName(), defaultProfile); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return names, err
	})
}

// accountFlags are the flags that choose a profile, for a hint.
func accountFlags(agent pb.Agent, profile string) string {
	if profile == "" {
		return "--agent " + view.Name(agent)
	}
	return "--agent " + view.Name(agent) + " --profile " + profile
}
