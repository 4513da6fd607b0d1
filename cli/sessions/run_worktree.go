package sessions

import (
	"context"

	"github.com/kballard/go-shellquote"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/projects"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// enterWorktree returns a branch's worktree once no set-up runs in it, and creates
// it if there is none.
func enterWorktree(ctx context.Context, e *cli.Env, c *client.Client, keyboard *view.Keyboard, here *pb.AddProjectResponse, branch, base string) (*pb.AddProjectResponse, error) {
	worktree, setup, err := c.FindWorktree(ctx, here, branch)
	if err != nil {
		return nil, err
	}
	if worktree == nil {
		created, err := projects.CreateWorktree(ctx, e, c, keyboard, here, &pb.CreateWorktreeRequest{Branch: branch, Base: base})
		if err != nil {
			return nil, err
		}
		if _, err := projects.AwaitOwnSetup(ctx, e, c, created.GetSetupId()); err != nil {
			return nil, cli.WithAdvice(err, "Nothing was sent. Run this again to use the worktree as it is.")
		}
		return e.AddProject(ctx, c, created.GetDirectory())
	}

	e.Progress().Line(view.Dim, "Working in %s.", view.OneLine(worktree.GetDirectory()))
	if base != "" {
		e.Progress().Line(view.Yellow, "The branch exists, so --base has no effect.")
	}
	if setup.GetState() == pb.SetupState_SETUP_STATE_RUNNING {
		if setup, err = projects.FollowSetup(ctx, c, setup.GetId(), e.Progress()); err != nil {
			return nil, err
		}
	}
	if projects.SetupError(setup) != nil {
		e.Progress().Line(view.Yellow, "%s %s shows more.", view.Prose(setup.GetMessage()), e.Hint("worktree log %s", view.OneLine(shellquote.Join(branch))))
	}
	return e.AddProject(ctx, c, worktree.GetDirectory())
}

// enterSubfolder narrows a worktree down to a folder, unless its branch lacks that.
func enterSubfolder(ctx context.Context, e *cli.Env, c *client.Client, worktree *pb.AddProjectResponse, subfolder string) error {
	if subfolder == "" {
		return nil
	}
	_, err := c.ListAgentSettings(ctx, &pb.ListAgentSettingsRequest{ProjectDirectory: client.DirectoryOf(worktree), Subfolder: subfolder})
	if fault.Has(err, reason.NotASubfolder) {
		e.Progress().Line(view.Yellow, "%s The agent works at the top of the worktree.", view.Prose(fault.From(err).Message))
		return nil
	}
	worktree.Subfolder = subfolder
	return err
}
