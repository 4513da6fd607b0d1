package cli

import (
	"cmp"
	"context"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

const baseUsage = "start a new branch at this `ref` (default the HEAD of this folder)"

func (a *app) worktreeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "worktree", Short: "List this project's worktrees, or add one", Args: cobra.NoArgs, RunE: a.inProject(a.listWorktrees),
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List this project's worktrees", Args: cobra.NoArgs, RunE: command.RunE},
		a.worktreeAddCommand(),
		&cobra.Command{
			Use: "log BRANCH", Short: "Show what a worktree's set-up printed, and follow it to its end", Args: cobra.ExactArgs(1),
			ValidArgsFunction: cobra.NoFileCompletions, RunE: a.inProject(a.showSetup),
		},
	)
	return command
}

func (a *app) listWorktrees(ctx context.Context, c *client, here *pb.AddProjectResponse, _ []string) error {
	listed, err := c.ListWorktrees(ctx, &pb.ListWorktreesRequest{ProjectDirectory: directoryOf(here)})
	if err != nil {
		return err
	}
	if present := listed.GetWorktrees(); len(present) > 0 {
		if _, err := c.ScanWorktrees(ctx, &pb.ScanWorktreesRequest{ProjectDirectory: present[0].GetDirectory()}); err != nil {
			return err
		}
	}
	return a.show(listed, func() {
		rows := [][]string{{"BRANCH", "SET-UP", "FOLDER"}}
		for _, worktree := range listed.GetWorktrees() {
			state := view.Name(setupOf(listed, worktree).GetState())
			rows = append(rows, []string{cmp.Or(worktree.GetBranch(), "-"), cmp.Or(state, "-"), worktree.GetDirectory()})
		}
		a.out.Table(rows)
	})
}

func (a *app) worktreeAddCommand() *cobra.Command {
	request := new(pb.CreateWorktreeRequest)
	command := &cobra.Command{
		Use: "add BRANCH", Short: "Check out a new branch in a worktree of its own, and print the folder", Args: cobra.ExactArgs(1),
		Long: `Check out a new branch in a worktree of its own, and print the folder.

In a trusted project it gets the ignored files that .worktreeinclude names, and the project's
set-up command runs in it. Ctrl-C stops that. If the set-up fails, the worktree stays and the
exit status is 1.`,
		Example: `  homebase worktree add fix-login
  cd "$(homebase worktree add hotfix --base origin/main)"`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().StringVar(&request.Base, "base", "", baseUsage)
	command.Flags().StringVar(&request.Directory, "directory", "", "put it in this `folder` (default ../NAME.worktrees/BRANCH)")
	command.RunE = a.inProject(func(ctx context.Context, c *client, here *pb.AddProjectResponse, args []string) (err error) {
		request.Branch = args[0]
		if request.GetDirectory() != "" {
			if request.Directory, err = c.absolute(ctx, request.GetDirectory()); err != nil {
				return err
			}
		}
		created, err := a.createWorktree(ctx, c, a.keyboard(), here, request)
		if err != nil {
			return err
		}
		setup, err := a.awaitOwnSetup(ctx, c, created.GetSetupId())
		if a.json {
			return cmp.Or(err, a.out.Object(view.Fields{"directory": created.GetDirectory(), "commit": created.GetCommit(), "setup": setup}))
		}
		a.out.Line(view.Plain, "%s", view.OneLine(created.GetDirectory()))
		return err
	})
	return command
}

func (a *app) createWorktree(ctx context.Context, c *client, keyboard *view.Keyboard, here *pb.AddProjectResponse, request *pb.CreateWorktreeRequest) (*pb.CreateWorktreeResponse, error) {
	if keyboard != nil { // The answer decides whether the worktree is set up.
		if err := a.offerTrust(ctx, c, keyboard, here); err != nil {
			return nil, err
		}
	}
	request.ProjectDirectory = directoryOf(here)
	created, err := c.CreateWorktree(ctx, request)
	if err == nil {
		a.progress().Line(view.Dim, "Created the branch %s at %s, in %s.",
			view.OneLine(request.GetBranch()), view.ShortID(created.GetCommit()), view.OneLine(created.GetDirectory()))
	} else if fault.Has(err, reason.BranchTaken) {
		err = withAdvice(err, "Choose another name, or give that branch a worktree with `git worktree add` if it has none.")
	}
	return created, err
}

// enterWorktree returns a branch's worktree once no set-up runs in it, and creates
// it if there is none.
func (a *app) enterWorktree(ctx context.Context, c *client, keyboard *view.Keyboard, here *pb.AddProjectResponse, branch, base string) (*pb.AddProjectResponse, error) {
	worktree, setup, err := c.worktree(ctx, here, branch)
	if err != nil {
		return nil, err
	}
	if worktree == nil {
		created, err := a.createWorktree(ctx, c, keyboard, here, &pb.CreateWorktreeRequest{Branch: branch, Base: base})
		if err != nil {
			return nil, err
		}
		if _, err := a.awaitOwnSetup(ctx, c, created.GetSetupId()); err != nil {
			return nil, withAdvice(err, "Nothing was sent. Run this again to use the worktree as it is.")
		}
		return c.addProject(ctx, created.GetDirectory())
	}

	a.progress().Line(view.Dim, "Working in %s.", view.OneLine(worktree.GetDirectory()))
	if base != "" {
		a.progress().Line(view.Yellow, "The branch exists, so --base has no effect.")
	}
	if setup.GetState() == pb.SetupState_SETUP_STATE_RUNNING {
		if setup, err = followSetup(ctx, c, setup.GetId(), a.progress()); err != nil {
			return nil, err
		}
	}
	if setupError(setup) != nil {
		a.progress().Line(view.Yellow, "%s %s shows more.", view.Prose(setup.GetMessage()), a.hint("worktree log %s", view.OneLine(shellquote.Join(branch))))
	}
	return c.addProject(ctx, worktree.GetDirectory())
}

// enterSubfolder narrows a worktree down to a folder, unless its branch lacks that.
func (a *app) enterSubfolder(ctx context.Context, c *client, worktree *pb.AddProjectResponse, subfolder string) error {
	if subfolder == "" {
		return nil
	}
	_, err := c.ListAgentSettings(ctx, &pb.ListAgentSettingsRequest{ProjectDirectory: directoryOf(worktree), Subfolder: subfolder})
	if fault.Has(err, reason.NotASubfolder) {
		a.progress().Line(view.Yellow, "%s The agent works at the top of the worktree.", view.Prose(fault.From(err).Message))
		return nil
	}
	worktree.Subfolder = subfolder
	return err
}

// worktree returns a branch's worktree and its set-up. Either may be nil.
func (c *client) worktree(ctx context.Context, here *pb.AddProjectResponse, branch string) (*pb.Worktree, *pb.Setup, error) {
	listed, err := c.ListWorktrees(ctx, &pb.ListWorktreesRequest{ProjectDirectory: directoryOf(here)})
	for _, worktree := range listed.GetWorktrees() {
		if worktree.GetBranch() == branch {
			return worktree, setupOf(listed, worktree), nil
		}
	}
	return nil, nil, err
}

func setupOf(listed *pb.ListWorktreesResponse, worktree *pb.Worktree) *pb.Setup {
	for _, setup := range listed.GetSetups() {
		if setup.GetDirectory() == worktree.GetDirectory() {
			return setup
		}
	}
	return nil
}
