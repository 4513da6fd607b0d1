package pairing

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Devices returns `homebase devices`.
func Devices() *cobra.Command {
	list := cli.Starting(listDevices)
	command := &cobra.Command{Use: "devices", Short: "List or revoke the devices that are paired with this computer", Args: cobra.NoArgs, RunE: list, Annotations: cli.LocalOnly(whoReachesIt)}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the paired devices", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{
			Use: "revoke ID", Short: "Unpair a device, and drop it at once", Args: cobra.ExactArgs(1),
			ValidArgsFunction: completeDevice, RunE: cli.Starting(revokeDevice),
		},
	)
	return command
}

func listDevices(ctx context.Context, e *cli.Env, c *client.Client, _ []string) error {
	listed, err := c.ListDevices(ctx, new(pb.ListDevicesRequest))
	if err != nil {
		return err
	}
	table := [][]string{{"ID", "PAIRED", "LAST SEEN", "NAME"}}
	for _, device := range listed.GetDevices() {
		seen := view.Moment(device.GetLastSeenAt())
		if device.GetConnected() {
			seen = "connected"
		}
		table = append(table, []string{view.ShortID(device.GetId()), view.Moment(device.GetPairedAt()), seen, device.GetName()})
	}
	return e.ShowTable(listed, table, "No device is paired. "+e.Hint("pair")+" pairs one.")
}

func revokeDevice(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
	listed, err := c.ListDevices(ctx, new(pb.ListDevicesRequest))
	if err != nil {
		return err
	}
	device, err := client.ByPrefix(listed.GetDevices(), (*pb.Device).GetId, "device", args[0])
	if err != nil {
		return err
	}
	revoked, err := c.RevokeDevice(ctx, &pb.RevokeDeviceRequest{DeviceId: device.GetId()})
	if err != nil {
		return err
	}
	return e.Say(revoked, "Revoked “%s”.", view.OneLine(device.GetName()))
}

func completeDevice(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return cli.Suggest(command, func(ctx context.Context, c *client.Client) (ids []cobra.Completion, err error) {
		listed, err := c.ListDevices(ctx, new(pb.ListDevicesRequest))
		for _, device := range listed.GetDevices() {
			ids = append(ids, cobra.CompletionWithDesc(device.GetId(), view.OneLine(device.GetName())))
		}
		return ids, err
	})
}
