// Package pairing has the commands that link this computer to a relay and pair it with others.
package pairing

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// Pair returns `homebase pair`.
func Pair() *cobra.Command {
	request := new(pb.HostRelayRequest)
	command := &cobra.Command{
		Use: "pair", Short: "Show a one-time link and QR code that pair a phone or another computer", Args: cobra.NoArgs,
		Annotations: cli.LocalOnly(whoReachesIt),
		Long: "Show a link and a QR code that pair one device within ten minutes. Whoever has them can drive the agents.\n" +
			"It needs a relay: one that 'homebase link' has joined or, with --via, one on this computer behind your tunnel.",
		Example: "  homebase pair\n  homebase pair --via https://laptop.example.ts.net",
	}
	command.Flags().StringVar(&request.Url, "via", "", "keep a relay running on this computer, behind the tunnel with this https `URL`")
	command.Flags().StringVar(&request.Listen, "listen", "", "the loopback `address` of that relay (default the last one, or 127.0.0.1:7418)")
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, _ []string) (err error) {
		var hosted *pb.HostRelayResponse
		if command.Flags().Changed("via") {
			before := c.Link(ctx)
			hosted, err = c.HostRelay(ctx, request)
			if err != nil {
				return err
			}
			warnOfMove(ctx, e, c, before, hosted.GetLink())
			explainTunnel(e.Progress(), hosted.GetLink())
		} else if request.GetListen() != "" {
			return fault.Invalid.New("--listen is for the relay that --via starts.")
		}

		invitation, err := c.InviteDevice(ctx, new(pb.InviteDeviceRequest))
		switch {
		case fault.Has(err, reason.NotLinked):
			return fault.From(err).Kind.Because(reason.NotLinked, waysToLink, e.Self)
		case err != nil:
			return err
		case e.JSON:
			return e.Out.Encode(view.Fields{
				"link": invitation.GetLink(), "expiresAt": invitation.GetExpiresAt(), "invitationId": invitation.GetInvitationId(),
				"hostedAddress": cli.IfGiven(hosted.GetLink().GetHostedAddress()),
			})
		}
		if err := printInvitation(e.Out, invitation); err != nil || !e.Out.IsTerminal() {
			return err
		}
		return awaitDevice(ctx, e, c, invitation)
	})
	return command
}

const waysToLink = `Devices reach this computer through a relay, and it has none yet. There are two ways.

With a server, run these there, behind TLS:
  homebase relay serve
  homebase relay account add NAME
and then here, with the token that was printed:
  %[1]s link https://relay.example.com

With no server, but a tunnel to this computer such as Tailscale Serve:
  %[1]s pair --via https://laptop.example.ts.net`

func explainTunnel(screen *view.Screen, link *pb.Link) {
	screen.Line(view.Plain, "A relay now runs whenever Homebase does. Your tunnel must lead from %s to http://%s.", view.OneLine(link.GetRelayUrl()), link.GetHostedAddress())
	screen.Line(view.Plain, "With Tailscale Serve:\n")
	screen.Line(view.Plain, "  tailscale serve --bg http://%s\n", link.GetHostedAddress())
}

func printInvitation(screen *view.Screen, invitation *pb.InviteDeviceResponse) error {
	screen.Line(view.Cyan, "%s\n", view.OneLine(invitation.GetLink()))
	screen.Line(view.Plain, "Scan the code with a phone, or give the link to `homebase remote add NAME -` on another computer.")
	screen.Line(view.Plain, "It pairs one device, until %s. Whoever has it can drive your agents.\n", invitation.GetExpiresAt().AsTime().Local().Format("15:04"))
	return screen.QR(invitation.GetLink()) // Last, so that no text pushes it off the screen.
}

// awaitDevice announces the device that spends an invitation.
func awaitDevice(ctx context.Context, e *cli.Env, c *client.Client, invitation *pb.InviteDeviceResponse) error {
	e.Out.Line(view.Dim, "Waiting for it. Ctrl-C stops waiting, and leaves the link valid.")
	valid, cancel := context.WithTimeout(ctx, time.Until(invitation.GetExpiresAt().AsTime()))
	defer cancel()
	for now, err := range client.Resuming(valid, func() (pb.LinkService_WatchDevicesClient, error) {
		return c.WatchDevices(valid, new(pb.WatchDevicesRequest))
	}) {
		if fault.Is(err, fault.Timeout) {
			return fault.Timeout.Because(reason.LinkExpired, "The link has expired unused. %s makes another.", e.Hint("pair"))
		} else if err != nil && ctx.Err() == nil {
			return err
		}
		for _, device := range now.GetDevices() {
			if device.GetInvitationId() == invitation.GetInvitationId() {
				e.Out.Line(view.Green, "✓ “%s” is paired. If it is not yours, run %s.", view.OneLine(device.GetName()), e.Hint("devices revoke %s", view.ShortID(device.GetId())))
				return nil
			}
		}
	}
	return nil
}
