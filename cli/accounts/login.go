package accounts

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// Login returns `homebase login`.
func Login() *cobra.Command {
	var (
		agent   pb.Agent
		profile string
	)
	command := &cobra.Command{
		Use:         "login --agent AGENT [-- ARGUMENT...]",
		Short:       "Run an agent's own sign-in",
		Annotations: cli.LocalOnly("it runs the agent's own program in this terminal"),
		Long: "Run an agent's own sign-in in this terminal, with any arguments after --.\n" +
			"The agent keeps the credentials in its config folder, and Homebase never reads them.",
		Example: `  homebase login --agent claude
  homebase login --agent codex --profile work -- --device-auth`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	requireAgentFlag(command, &agent)
	cli.AddProfileFlag(command, &profile, "sign in under the profile with this `name`, which is made if it is new")
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		status, err := c.AgentStatus(ctx, agent, profile)
		if err == nil && status == nil {
			if _, err := c.AddProfile(ctx, &pb.AddProfileRequest{Agent: agent, Name: profile}); err != nil {
				return err
			}
			e.Progress().Line(view.Dim, "Added the profile %s.", view.Account(agent, profile))
			status, err = c.AgentStatus(ctx, agent, profile)
		}
		if err != nil {
			return err
		}
		if err := signIn(ctx, &e.Console, status, args); err != nil {
			return err
		}
		status, err = c.AgentStatus(ctx, agent, profile)
		if err != nil {
			return err
		}
		if !status.GetSignedIn() {
			return fault.RunFailed.Because(reason.AgentSignedOut, "%s", status.GetProblem())
		}
		return e.Show(status, func() {
			e.Out.Line(view.Green, "✓ %s is signed in.", view.Account(agent, status.GetProfile()))
			PrintPayer(e, status)
		})
	})
	return command
}

func signIn(ctx context.Context, console *cli.Console, status *pb.AgentStatus, args []string) error {
	launch := status.GetSignIn()
	if launch == nil {
		return fault.RunFailed.Because(reason.AgentMissing, "%s", status.GetProblem())
	}
	if err := console.RunInTerminal(ctx, launch, args); err != nil && ctx.Err() == nil {
		return fault.RunFailed.Because(reason.SignInFailed, "The agent's sign-in failed: %v.", err)
	}
	return ctx.Err()
}
