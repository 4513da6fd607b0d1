package output

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Prune returns `homebase prune`.
func Prune() *cobra.Command {
	command := &cobra.Command{
		Use: "prune", Short: "Delete the output of finished commands, to free space", Args: cobra.NoArgs,
		Annotations: cli.AlsoRemote(),
		Long:        "Delete the output of finished commands, and long results and diffs, to free space.\nSessions and their timelines stay.",
	}
	keepDays := command.Flags().Uint16("keep-days", 0, "keep the output of this many recent `days`")
	cli.AddYesFlag(command)
	command.RunE = cli.Connected(func(ctx context.Context, e *cli.Env, c *client.Client, _ []string) error {
		cutoff := timestamppb.New(time.Now().AddDate(0, 0, -int(*keepDays)))
		before, err := c.GetStorage(ctx, new(pb.GetStorageRequest))
		if err != nil {
			return err
		}
		question := "Outputs take " + view.Size(before.GetUsedBytes()) + ". Delete for good those from before " + view.Moment(cutoff) + "?"
		if err := e.Confirm(ctx, question, "Nothing was deleted."); err != nil {
			return err
		}
		if _, err := c.PruneStorage(ctx, &pb.PruneStorageRequest{Before: cutoff}); err != nil {
			return err
		}
		after, err := c.GetStorage(ctx, new(pb.GetStorageRequest))
		if err != nil {
			return err
		}
		freed := max(0, before.GetUsedBytes()-after.GetUsedBytes())
		return e.Say(after, "Freed %s. Outputs now take %s.", view.Size(freed), view.Size(after.GetUsedBytes()))
	})
	return command
}
