package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) linkCommand() *cobra.Command {
	request := new(pb.JoinRelayRequest)
	command := &cobra.Command{
		Use: "link URL", Short: "Join this computer to a relay, through which devices reach it", Args: cobra.ExactArgs(1),
		Long: "Join this computer to a relay, through which devices reach it with no port open here.\n" +
			"The token that 'homebase relay account add' printed is read from standard input.",
		Example:           "  homebase link https://relay.example.com",
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().StringVar(&request.PageUrl, "page", "", "the `URL` of the web client, if you host it elsewhere than at the relay")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		request.Url = args[0]
		if _, err := devicelink.Origin(request.GetUrl()); err != nil { // Before the token is asked for.
			return err
		}
		if request.EnrolmentToken, err = a.readSecret(command.Context(), "enrolment token"); err != nil {
			return err
		}
		return a.starting(func(ctx context.Context, c *client, _ []string) error {
			before := c.link(ctx)
			joined, err := c.JoinRelay(ctx, request)
			if err != nil {
				return err
			}
			a.warnOfMove(ctx, c, before, joined.GetLink())
			return a.show(joined, func() {
				a.out.Line(view.Plain, "This computer is linked to %s. %s pairs a device.", view.OneLine(joined.GetLink().GetRelayUrl()), a.hint("pair"))
			})
		})(command, args)
	}
	return command
}

// warnOfMove tells what the list of devices does not: that none of them can get through.
func (a *app) warnOfMove(ctx context.Context, c *client, before, now *pb.Link) {
	if before.GetRelayUrl() == "" || before.GetRelayUrl() == now.GetRelayUrl() {
		return
	}
	if listed, err := c.ListDevices(ctx, new(pb.ListDevicesRequest)); err != nil || len(listed.GetDevices()) > 0 {
		a.progress().Line(view.Yellow, "This computer has left %s, so each of its devices has to pair again.", view.OneLine(before.GetRelayUrl()))
	}
}

func (a *app) unlinkCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unlink", Short: "Turn remote access off, and revoke every device", Args: cobra.NoArgs,
		RunE: a.starting(func(ctx context.Context, c *client, _ []string) error {
			left, err := c.LeaveRelay(ctx, new(pb.LeaveRelayRequest))
			if err != nil {
				return err
			}
			return a.show(left, func() { a.out.Line(view.Plain, "Remote access is off, and no device is paired.") })
		}),
	}
}

// link never fails, since the mesh is as useful without one.
func (c *client) link(ctx context.Context) *pb.Link {
	got, err := c.GetLink(ctx, new(pb.GetLinkRequest))
	if err != nil {
		return &pb.Link{Problem: fault.From(err).Message}
	}
	return got.GetLink()
}

func (a *app) printLink(link *pb.Link) {
	switch link.GetState() {
	case pb.LinkState_LINK_STATE_UP:
		a.out.Line(view.Green, "✓ Remote access is up, through %s", view.OneLine(link.GetRelayUrl()))
	case pb.LinkState_LINK_STATE_DOWN:
		a.out.Line(view.Yellow, "✗ Remote access is down, and Homebase keeps trying. %s", view.OneLine(link.GetProblem()))
	case pb.LinkState_LINK_STATE_OFF:
		a.out.Line(view.Dim, "Remote access is off. %s says how to turn it on.", a.hint("pair"))
	default:
		a.out.Line(view.Yellow, "✗ The gateway does not say whether remote access is up. %s", view.OneLine(link.GetProblem()))
	}
}
