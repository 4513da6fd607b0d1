package projects

import (
	"cmp"
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

func showSetup(ctx context.Context, e *cli.Env, c *client.Client, here *pb.AddProjectResponse, args []string) error {
	listed, err := c.ListWorktrees(ctx, &pb.ListWorktreesRequest{ProjectDirectory: client.DirectoryOf(here)})
	if err != nil {
		return err
	}
	var setup *pb.Setup
	if i := slices.IndexFunc(listed.GetWorktrees(), func(w *pb.Worktree) bool { return w.GetBranch() == args[0] }); i >= 0 {
		setup = setupOf(listed, listed.GetWorktrees()[i])
	}
	if setup == nil {
		return fault.NotFound.New("No worktree with a set-up is on the branch %q. %s lists them.", args[0], e.Hint("worktree"))
	}
	if e.JSON {
		for item, err := range c.SetupOutput(ctx, setup.GetId()) {
			if err != nil {
				return err
			}
			if err := e.Out.Encode(item); err != nil {
				return err
			}
		}
		return nil
	}
	setup, err = followSetup(ctx, c, setup.GetId(), e.Out)
	if err == nil {
		e.Err.Line(view.Dim, "%s", view.Prose(cmp.Or(setup.GetMessage(), "The set-up succeeded.")))
	}
	return err
}

// setupOf returns the set-up of a listed worktree, or nil if it had none.
func setupOf(listed *pb.ListWorktreesResponse, worktree *pb.Worktree) *pb.Setup {
	for _, setup := range listed.GetSetups() {
		if setup.GetDirectory() == worktree.GetDirectory() {
			return setup
		}
	}
	return nil
}

// AwaitSetup shows a set-up until it ends, and fails if that did, or was stopped. Ctrl-C stops
// the set-up only if it is this command's own.
func AwaitSetup(ctx context.Context, e *cli.Env, c *client.Client, id string, own bool) (*pb.Setup, error) {
	setup, err := followSetup(ctx, c, id, e.Progress())
	switch state := setup.GetState(); {
	case own && ctx.Err() != nil:
		stopped, err := c.StopSetup(context.WithoutCancel(ctx), &pb.StopSetupRequest{SetupId: id})
		return stopped.GetSetup(), cmp.Or[error](err, fault.Canceled.New("The set-up was stopped. The worktree stays."))
	case own && state == pb.SetupState_SETUP_STATE_SKIPPED:
		e.Progress().Line(view.Yellow, "%s %s allows both for later worktrees.", view.Prose(setup.GetMessage()), e.Hint("trust"))
	case state == pb.SetupState_SETUP_STATE_FAILED, state == pb.SetupState_SETUP_STATE_STOPPED:
		return setup, fault.RunFailed.Because(reason.SetupFailed, "%s The worktree stays at %s.", setup.GetMessage(), setup.GetDirectory())
	}
	return setup, err
}

// followSetup prints a set-up's output, and returns the set-up once it has ended.
func followSetup(ctx context.Context, c *client.Client, id string, screen *view.Screen) (ended *pb.Setup, err error) {
	printed := screen.Raw()
	defer printed.Close()
	var next int64
	for item, err := range c.SetupOutput(ctx, id) {
		if err != nil {
			return nil, err
		}
		if missed := item.GetOffset() - next; missed > 0 {
			screen.Line(view.Yellow, "[%s of output are no longer kept]", view.Size(missed))
		}
		if _, err := printed.Write(item.GetDataBase64()); err != nil {
			return nil, err
		}
		next = item.GetOffset() + int64(len(item.GetDataBase64()))
		ended = item.GetEnded()
	}
	return ended, nil
}
