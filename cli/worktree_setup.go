package cli

import (
	"cmp"
	"context"
	"iter"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) showSetup(ctx context.Context, c *client, here *pb.AddProjectResponse, args []string) error {
	_, setup, err := c.worktree(ctx, here, args[0])
	if err != nil {
		return err
	}
	if setup == nil {
		return fault.NotFound.New("No worktree with a set-up is on the branch %q. %s lists them.", args[0], a.hint("worktree"))
	}
	if a.json {
		for item, err := range c.setupOutput(ctx, setup.GetId()) {
			if err != nil {
				return err
			}
			if err := a.printJSON(item); err != nil {
				return err
			}
		}
		return nil
	}
	if setup, err = followSetup(ctx, c, setup.GetId(), a.out); err == nil {
		a.err.Line(view.Dim, "%s", view.Prose(cmp.Or(setup.GetMessage(), "The set-up succeeded.")))
	}
	return err
}

// awaitOwnSetup shows a set-up that this command began, and so stops it at Ctrl-C.
func (a *app) awaitOwnSetup(ctx context.Context, c *client, id string) (*pb.Setup, error) {
	setup, err := followSetup(ctx, c, id, a.progress())
	if ctx.Err() != nil {
		stopped, err := c.StopSetup(context.WithoutCancel(ctx), &pb.StopSetupRequest{SetupId: id})
		return stopped.GetSetup(), cmp.Or[error](err, fault.Canceled.New("The set-up was stopped. The worktree stays."))
	}
	if setup.GetState() == pb.SetupState_SETUP_STATE_SKIPPED {
		a.progress().Line(view.Yellow, "%s %s allows both for later worktrees.", view.Prose(setup.GetMessage()), a.hint("trust"))
	}
	return setup, cmp.Or(err, setupError(setup))
}

func setupError(setup *pb.Setup) error {
	if state := setup.GetState(); state != pb.SetupState_SETUP_STATE_FAILED && state != pb.SetupState_SETUP_STATE_STOPPED {
		return nil
	}
	return fault.RunFailed.Because(reason.SetupFailed, "%s The worktree stays at %s.", setup.GetMessage(), setup.GetDirectory())
}

// followSetup prints a set-up's output, and returns the set-up once it has ended.
func followSetup(ctx context.Context, c *client, id string, screen *view.Screen) (ended *pb.Setup, err error) {
	printed := screen.Raw()
	defer printed.Close()
	var next int64
	for item, err := range c.setupOutput(ctx, id) {
		if err != nil {
			return nil, err
		}
		if missed := item.GetOffset() - next; missed > 0 {
			screen.Line(view.Yellow, "[%s of output are no longer kept]", view.Size(missed))
		}
		if _, err := printed.Write(item.GetDataBase64()); err != nil {
			return nil, err
		}
		next, ended = item.GetOffset()+int64(len(item.GetDataBase64())), item.GetEnded()
	}
	return ended, nil
}

// setupOutput yields a set-up's output and its end, through restarts of files.
func (c *client) setupOutput(ctx context.Context, id string) iter.Seq2[*pb.WatchSetupResponse, error] {
	return func(yield func(*pb.WatchSetupResponse, error) bool) {
		var offset int64
		for item, err := range resuming(ctx, func() (pb.WorktreeService_WatchSetupClient, error) {
			return c.WatchSetup(ctx, &pb.WatchSetupRequest{SetupId: id, Offset: offset})
		}) {
			if offset = item.GetOffset() + int64(len(item.GetDataBase64())); !yield(item, err) {
				return
			}
		}
	}
}
