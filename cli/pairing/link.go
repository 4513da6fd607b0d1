package pairing

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/devicelink"
)

const whoReachesIt = "only someone at the computer decides who reaches it"

// Link returns `homebase link`.
func Link() *cobra.Command {
	request := new(pb.JoinRelayRequest)
	command := &cobra.Command{
		Use: "link URL", Short: "Join this computer to a relay, through which devices reach it", Args: cobra.ExactArgs(1),
		Annotations: cli.LocalOnly(whoReachesIt),
		Long: "Join this computer to a relay, through which devices reach it with no port open here.\n" +
			"The token that 'homebase relay account add' printed is read from standard input.",
		Example:           "  homebase link https://relay.example.com",
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().StringVar(&request.PageUrl, "page", "", "the `URL` of the web client, if you host it elsewhere than at the relay")
	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, args []string) (err error) {
		request.Url = args[0]
		if _, err := devicelink.Origin(request.GetUrl()); err != nil { // Before the token is asked for.
			return err
		}
		request.EnrolmentToken, err = e.ReadSecret(ctx, "enrolment token")
		if err != nil {
			return err
		}
		c, err := e.StartAndConnect(ctx)
		if err != nil {
			return err
		}
		defer c.Close()
		before := c.Link(ctx)
		joined, err := c.JoinRelay(ctx, request)
		if err != nil {
			return err
		}
		warnOfMove(ctx, e, c, before, joined.GetLink())
		return e.Say(joined, "This computer is linked to %s. %s pairs a device.", view.OneLine(joined.GetLink().GetRelayUrl()), e.Hint("pair"))
	})
	return command
}

// warnOfMove tells what the list of devices does not: that none of them can get through.
func warnOfMove(ctx context.Context, e *cli.Env, c *client.Client, before, now *pb.Link) {
	if before.GetRelayUrl() == "" || before.GetRelayUrl() == now.GetRelayUrl() {
		return
	}
	if listed, err := c.ListDevices(ctx, new(pb.ListDevicesRequest)); err != nil || len(listed.GetDevices()) > 0 {
		e.Progress().Line(view.Yellow, "This computer has left %s, so each of its devices has to pair again.", view.OneLine(before.GetRelayUrl()))
	}
}

// Unlink returns `homebase unlink`.
func Unlink() *cobra.Command {
	return &cobra.Command{
		Use: "unlink", Short: "Turn remote access off, and revoke every device", Args: cobra.NoArgs,
		Annotations: cli.LocalOnly(whoReachesIt),
		RunE: cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, _ []string) error {
			left, err := c.LeaveRelay(ctx, new(pb.LeaveRelayRequest))
			if err != nil {
				return err
			}
			return e.Say(left, "Remote access is off, and no device is paired.")
		}),
	}
}
