package accounts

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// The values of --pay-with.
const (
	payWithSignIn      = "sign-in"
	payWithEnvironment = "environment"
)

func setProfileCommand() *cobra.Command {
	request := new(pb.UpdateProfileRequest)
	choices := []string{payWithSignIn, payWithEnvironment}
	command := &cobra.Command{
		Use: "set --agent AGENT NAME --pay-with WHAT", Short: "Choose what pays for a profile's runs", Args: cobra.ExactArgs(1),
		Annotations: cli.AlsoRemote(),
		Long: "Choose between a profile's own sign-in, which is the default, and a key or token in Homebase's environment.\n" +
			"A profile with no sign-in uses the environment in any case.",
		Example:           `  homebase profile set --agent claude default --pay-with environment`,
		ValidArgsFunction: cli.CompleteProfile,
	}
	requireAgentFlag(command, &request.Agent)
	payWith := command.Flags().String("pay-with", "", "`what` pays: sign-in, environment")
	_ = command.MarkFlagRequired("pay-with")
	_ = command.RegisterFlagCompletionFunc("pay-with", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		if !slices.Contains(choices, *payWith) {
			return fault.Invalid.New("--pay-with takes %s or %s.", payWithSignIn, payWithEnvironment)
		}
		request.Name = args[0]
		request.PreferEnvironment = new(*payWith == payWithEnvironment)
		updated, err := c.UpdateProfile(ctx, request)
		if err != nil {
			return err
		}
		status, err := c.AgentStatus(ctx, request.GetAgent(), request.GetName())
		if err != nil {
			return err
		}
		return e.Show(updated, func() {
			if status.GetPayer() == "" {
				e.Out.Line(view.Yellow, "Saved. %s", view.Prose(status.GetProblem()))
				return
			}
			e.Out.Line(view.Plain, "From the next run on, %s pays.", view.OneLine(status.GetPayer()))
		})
	})
	return command
}

// PrintPayer says what pays for an agent's runs, and how to choose otherwise.
func PrintPayer(e *cli.Env, status *pb.AgentStatus) {
	if status.GetPayer() == "" {
		return
	}
	e.Out.Line(view.Plain, "  billed to: %s", view.OneLine(status.GetPayer()))
	if status.GetCredentialVariable() == "" {
		return
	}
	rule, other := "is used only without a sign-in", payWithEnvironment
	if status.GetPreferEnvironment() {
		rule, other = "is used in place of a sign-in", payWithSignIn
	}
	change := e.Hint("profile set --agent %s %s --pay-with %s", view.Name(status.GetAgent()), cmp.Or(status.GetProfile(), cli.DefaultProfile), other)
	e.Out.Line(view.Dim, "  %s %s; %s changes that.", view.OneLine(status.GetCredentialVariable()), rule, change)
}
