package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) loginCommand() *cobra.Command {
	var (
		agent   pb.Agent
		profile string
	)
	command := &cobra.Command{
		Use:   "login --agent AGENT [-- ARGUMENT...]",
		Short: "Run an agent's own sign-in",
		Long: "Run an agent's own sign-in in this terminal, with any arguments after --.\n" +
			"The agent keeps the credentials in its config folder, and Homebase never reads them.",
		Example: `  homebase login --agent claude
  homebase login --agent codex --profile work -- --device-auth`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	requireAgentFlag(command, &agent)
	a.addProfileFlag(command, &profile, "sign in under the profile with this `name`, which is made if it is new")
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		status, err := c.agentStatus(ctx, agent, profile)
		if err == nil && status == nil {
			if _, err := c.AddProfile(ctx, &pb.AddProfileRequest{Agent: agent, Name: profile}); err != nil {
				return err
			}
			a.progress().Line(view.Dim, "Added the profile %s.", view.Account(agent, profile))
			status, err = c.agentStatus(ctx, agent, profile)
		}
		if err != nil {
			return err
		}
		if err := a.signIn(ctx, status, args); err != nil {
			return err
		}
		if status, err = c.agentStatus(ctx, agent, profile); err != nil {
			return err
		} else if !status.GetSignedIn() {
			return fault.RunFailed.Because(reason.AgentSignedOut, "%s", status.GetProblem())
		}
		return a.show(status, func() {
			a.out.Line(view.Green, "✓ %s is signed in.", view.Account(agent, status.GetProfile()))
			a.printPayer(status)
		})
	})
	return command
}

// agentStatus returns nil if there is no such profile.
func (c *client) agentStatus(ctx context.Context, agent pb.Agent, profile string) (*pb.AgentStatus, error) {
	listed, err := c.ListAgents(ctx, &pb.ListAgentsRequest{Agent: agent, Profile: &profile})
	if len(listed.GetAgents()) == 0 {
		return nil, err
	}
	return listed.GetAgents()[0], nil
}

func (a *app) signIn(ctx context.Context, status *pb.AgentStatus, args []string) error {
	launch := status.GetSignIn()
	if launch == nil {
		return fault.RunFailed.Because(reason.AgentMissing, "%s", status.GetProblem())
	}
	if err := a.inTerminal(ctx, launch, args); err != nil && ctx.Err() == nil {
		return fault.RunFailed.Because(reason.SignInFailed, "The agent's sign-in failed: %v.", err)
	}
	return ctx.Err()
}
