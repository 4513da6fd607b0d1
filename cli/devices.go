package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

func (a *app) devicesCommand() *cobra.Command {
	list := a.starting(a.listDevices)
	command := &cobra.Command{Use: "devices", Short: "List or revoke the devices that are paired with this computer", Args: cobra.NoArgs, RunE: list}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the paired devices", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{
			Use: "revoke ID", Short: "Unpair a device, and drop it at once", Args: cobra.ExactArgs(1),
			ValidArgsFunction: a.completeDevice, RunE: a.starting(a.revokeDevice),
		},
	)
	return command
}

func (a *app) listDevices(ctx context.Context, c *client, _ []string) error {
	listed, err := c.ListDevices(ctx, new(pb.ListDevicesRequest))
	if err != nil {
		return err
	}
	return a.show(listed, func() {
		if len(listed.GetDevices()) == 0 {
			a.err.Line(view.Plain, "No device is paired. %s pairs one.", a.hint("pair"))
			return
		}
		table := [][]string{{"ID", "PAIRED", "LAST SEEN", "NAME"}}
		for _, device := range listed.GetDevices() {
			seen := view.Moment(device.GetLastSeenAt())
			if device.GetConnected() {
				seen = "connected"
			}
			table = append(table, []string{view.ShortID(device.GetId()), view.Moment(device.GetPairedAt()), seen, device.GetName()})
		}
		a.out.Table(table)
	})
}

func (a *app) revokeDevice(ctx context.Context, c *client, args []string) error {
	listed, err := c.ListDevices(ctx, new(pb.ListDevicesRequest))
	if err != nil {
		return err
	}
	device, err := byPrefix(listed.GetDevices(), "device", args[0])
	if err != nil {
		return err
	}
	revoked, err := c.RevokeDevice(ctx, &pb.RevokeDeviceRequest{DeviceId: device.GetId()})
	if err != nil {
		return err
	}
	return a.show(revoked, func() { a.out.Line(view.Plain, "Revoked “%s”.", view.OneLine(device.GetName())) })
}

func (a *app) completeDevice(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.suggest(command, func(ctx context.Context, c *client) (ids []cobra.Completion, err error) {
		listed, err := c.ListDevices(ctx, new(pb.ListDevicesRequest))
		for _, device := range listed.GetDevices() {
			ids = append(ids, cobra.CompletionWithDesc(device.GetId(), view.OneLine(device.GetName())))
		}
		return ids, err
	})
}
