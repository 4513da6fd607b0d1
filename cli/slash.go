package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) slashCommandsCommand() *cobra.Command {
	request := new(pb.ListSlashCommandsRequest)
	command := &cobra.Command{
		Use: "commands [SESSION]", Short: "List an agent's slash commands and skills", Args: cobra.MaximumNArgs(1),
		Long: "List the slash commands and skills that a session has, or that an agent has in this folder.\n" +
			"To run one, send it as a message.",
		Example: `  homebase commands --agent claude
  homebase run --session 3f2a /compact`,
		ValidArgsFunction: a.completeSession,
	}
	addEnumFlag(command, &request.Agent, "agent", "without a session, ask this agent")
	a.addProfileFlag(command, &request.Profile, "without a session, ask under the profile with this `name`")
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		if err := c.placeAgent(ctx, request, args); err != nil {
			return err
		}
		listed, err := c.ListSlashCommands(ctx, request)
		if err != nil {
			return err
		}
		return a.show(listed, func() { a.printSlashCommands(listed.GetCommands()) })
	})
	return command
}

// placeAgent fills in the request from the session named, or from this folder.
func (c *client) placeAgent(ctx context.Context, request *pb.ListSlashCommandsRequest, args []string) error {
	switch named := request.GetAgent() != pb.Agent_AGENT_UNSPECIFIED; {
	case len(args) == 0 && named:
		added, err := c.addProject(ctx, "")
		request.ProjectDirectory, request.Subfolder = added.GetWorktree().GetDirectory(), added.GetSubfolder()
		return err
	case len(args) == 0 || named || request.GetProfile() != "":
		return fault.Invalid.New("Name either a session, or an agent with --agent.")
	default:
		session, err := c.session(ctx, args[0])
		request.ProjectDirectory, request.Subfolder = session.GetProjectDirectory(), session.GetSubfolder()
		request.Agent, request.Profile = session.GetAgent(), session.GetProfile()
		return err
	}
}

func (a *app) printSlashCommands(commands []*pb.SlashCommand) {
	table := [][]string{{"COMMAND", "DOES"}}
	for _, command := range commands {
		does := command.GetDescription() + "  " + command.GetArgumentHint()
		if command.GetTerminalOnly() {
			does = "(terminal only) " + does
		}
		table = append(table, []string{"/" + command.GetName(), view.Excerpt(strings.TrimSpace(does))})
	}
	a.out.Table(table)
}
