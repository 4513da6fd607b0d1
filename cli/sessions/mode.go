package sessions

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

// Mode returns `homebase mode`.
func Mode() *cobra.Command {
	mode := cli.EnumFlag[pb.PermissionMode]{Value: new(pb.PermissionMode)}
	command := &cobra.Command{
		Use: "mode SESSION MODE", Short: "Change a session's permission mode, also in the middle of a turn", Args: cobra.ExactArgs(2),
		Annotations: cli.AlsoRemote(),
		Long: "Change a session's permission mode. A lowered mode holds from the next tool call on.\n" +
			"If the agent's work has to end for that, it asks first.\n\nThe modes are " + view.List(mode.Names()) + ".",
		Example: `  homebase mode 3f2a ask`,
	}
	command.Flags().BoolP("yes", "y", false, "go ahead even if that ends the agent's work")
	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, args []string) error {
		if err := mode.Set(args[0]); err != nil {
			return fault.Invalid.New("There is no mode %q: %v.", args[0], err)
		}
		request := &pb.UpdateSessionRequest{AppSessionId: session.GetId(), PermissionMode: mode.Value, KeepWork: !e.Yes}
		updated, err := c.UpdateSession(ctx, request)
		if fault.Has(err, reason.WouldEndWork) {
			keyboard := view.OpenKeyboard(e.QuestionScreen())
			if keyboard == nil {
				return fault.WithAdvice(err, "Add --yes to go ahead.")
			}
			updated, err = endWorkIfSure(ctx, e, c, request, err, keyboard)
		}
		if err != nil {
			return err
		}
		return e.Show(updated, func() {
			e.Out.Line(view.Plain, "The mode is %s.", mode)
			if notice := updated.GetSession().GetModeNotice(); notice != "" {
				e.Out.Line(view.Yellow, "%s", view.Prose(notice))
			}
		})
	})
}

// updateSession says beforehand if a new mode ends the agent's work, and asks if anyone is there.
func updateSession(ctx context.Context, e *cli.Env, c *client.Client, request *pb.UpdateSessionRequest, keyboard *view.Keyboard) (*pb.UpdateSessionResponse, error) {
	request.KeepWork = true
	updated, err := c.UpdateSession(ctx, request)
	if fault.Has(err, reason.WouldEndWork) {
		return endWorkIfSure(ctx, e, c, request, err, keyboard)
	}
	return updated, err
}

func endWorkIfSure(ctx context.Context, e *cli.Env, c *client.Client, request *pb.UpdateSessionRequest, refusal error, keyboard *view.Keyboard) (*pb.UpdateSessionResponse, error) {
	e.Err.Line(view.Yellow, "%s", view.Prose(fault.From(refusal).Message))
	if keyboard != nil {
		sure, err := keyboard.Confirm(ctx, "Change the mode?")
		if err != nil {
			return nil, err
		}
		if !sure {
			return nil, fault.Canceled.New("The mode was not changed.")
		}
	}
	request.KeepWork = false
	return c.UpdateSession(ctx, request)
}
