package sessions

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// SlashCommands returns `homebase commands`.
func SlashCommands() *cobra.Command {
	request := new(pb.ListSlashCommandsRequest)
	command := &cobra.Command{
		Use: "commands [SESSION]", Short: "List an agent's slash commands and skills", Args: cobra.MaximumNArgs(1),
		Annotations: cli.AlsoRemote(),
		Long: "List the slash commands and skills that a session has, or that an agent has in this folder.\n" +
			"To run one, send it as a message.",
		Example: `  homebase commands --agent claude
  homebase run --session 3f2a /compact`,
		ValidArgsFunction: cli.CompleteSession,
	}
	cli.AddEnumFlag(command, &request.Agent, "agent", "without a session, ask this agent")
	cli.AddProfileFlag(command, &request.Profile, "without a session, ask under the profile with this `name`")
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		if err := fillTarget(ctx, e, c, request, args); err != nil {
			return err
		}
		listed, err := c.ListSlashCommands(ctx, request)
		if err != nil {
			return err
		}
		return e.ShowTable(listed, slashCommandTable(listed.GetCommands()), "")
	})
	return cli.WithProjectFlag(command)
}

// fillTarget fills in the request from the session named, or from this folder.
func fillTarget(ctx context.Context, e *cli.Env, c *client.Client, request *pb.ListSlashCommandsRequest, args []string) error {
	named := request.GetAgent() != pb.Agent_AGENT_UNSPECIFIED
	switch {
	case len(args) == 0 && named:
		added, err := e.AddProject(ctx, c, "")
		request.ProjectDirectory, request.Subfolder = added.GetWorktree().GetDirectory(), added.GetSubfolder()
		return err
	case len(args) == 0 || named || request.GetProfile() != "":
		return fault.Invalid.New("Name either a session, or an agent with --agent.")
	default:
		session, err := c.FindSession(ctx, args[0])
		request.ProjectDirectory, request.Subfolder = session.GetProjectDirectory(), session.GetSubfolder()
		request.Agent, request.Profile = session.GetAgent(), session.GetProfile()
		return err
	}
}

func slashCommandTable(commands []*pb.SlashCommand) [][]string {
	table := [][]string{{"COMMAND", "DOES"}}
	for _, command := range commands {
		does := command.GetDescription() + "  " + command.GetArgumentHint()
		if command.GetTerminalOnly() {
			does = "(terminal only) " + does
		}
		table = append(table, []string{"/" + command.GetName(), view.Excerpt(strings.TrimSpace(does))})
	}
	return table
}
