package projects

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// BaseUsage describes --base.
const BaseUsage = "start a new branch at this `ref` (default the HEAD of this folder)"

// Worktree returns `homebase worktree`.
func Worktree() *cobra.Command {
	command := &cobra.Command{
		Use: "worktree", Short: "List this project's worktrees, or add one", Args: cobra.NoArgs, RunE: inProject(listWorktrees),
		Annotations: cli.AlsoRemote(),
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List this project's worktrees", Args: cobra.NoArgs, RunE: command.RunE, Annotations: cli.AlsoRemote()},
		worktreeAddCommand(),
		&cobra.Command{
			Use: "log BRANCH", Short: "Show what a worktree's set-up printed, and follow it to its end", Args: cobra.ExactArgs(1),
			Annotations:       cli.AlsoRemote(),
			ValidArgsFunction: cobra.NoFileCompletions, RunE: inProject(showSetup),
		},
	)
	return cli.WithProjectFlag(command)
}

func listWorktrees(ctx context.Context, e *cli.Env, c *client.Client, here *pb.AddProjectResponse, _ []string) error {
	listed, err := c.ListWorktrees(ctx, &pb.ListWorktreesRequest{ProjectDirectory: client.DirectoryOf(here)})
	if err != nil {
		return err
	}
	if present := listed.GetWorktrees(); len(present) > 0 {
		if _, err := c.ScanWorktrees(ctx, &pb.ScanWorktreesRequest{ProjectDirectory: present[0].GetDirectory()}); err != nil {
			return err
		}
	}
	rows := [][]string{{"BRANCH", "SET-UP", "FOLDER"}}
	for _, worktree := range listed.GetWorktrees() {
		state := view.Name(setupOf(listed, worktree).GetState())
		rows = append(rows, []string{cmp.Or(worktree.GetBranch(), "-"), cmp.Or(state, "-"), worktree.GetDirectory()})
	}
	return e.ShowTable(listed, rows, "")
}

func worktreeAddCommand() *cobra.Command {
	request := new(pb.CreateWorktreeRequest)
	command := &cobra.Command{
		Use: "add BRANCH", Short: "Check out a new branch in a worktree of its own, and print the folder", Args: cobra.ExactArgs(1),
		Annotations: cli.AlsoRemote(),
		Long: `Check out a new branch in a worktree of its own, and print the folder.

In a trusted project it gets the ignored files that .worktreeinclude names, and the project's
set-up command runs in it. Ctrl-C stops that. If the set-up fails, the worktree stays and the
exit status is 1.`,
		Example: `  homebase worktree add fix-login
  cd "$(homebase worktree add hotfix --base origin/main)"`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().StringVar(&request.Base, "base", "", BaseUsage)
	command.Flags().StringVar(&request.Directory, "directory", "", "put it in this `folder` (default ../NAME.worktrees/BRANCH)")
	command.RunE = inProject(func(ctx context.Context, e *cli.Env, c *client.Client, here *pb.AddProjectResponse, args []string) (err error) {
		request.ProjectDirectory = client.DirectoryOf(here)
		request.Branch = args[0]
		if request.GetDirectory() != "" {
			request.Directory, err = e.Absolute(ctx, c, request.GetDirectory())
			if err != nil {
				return err
			}
		}
		if keyboard := e.Keyboard(); keyboard != nil { // The answer decides whether the worktree is set up.
			if err := OfferTrust(ctx, e, c, keyboard, here); err != nil {
				return err
			}
		}
		created, err := c.CreateWorktree(ctx, request)
		if err != nil {
			return WithBranchAdvice(err)
		}
		AnnounceWorktree(e, request.GetBranch(), created.GetCommit(), created.GetDirectory())
		setup, err := AwaitSetup(ctx, e, c, created.GetSetupId(), true)
		result := view.Fields{"directory": created.GetDirectory(), "commit": created.GetCommit(), "setup": setup}
		return cmp.Or(err, e.Say(result, "%s", view.OneLine(created.GetDirectory())))
	})
	return command
}

// AnnounceWorktree says that a branch and its worktree have been created.
func AnnounceWorktree(e *cli.Env, branch, commit, directory string) {
	e.Progress().Line(view.Dim, "Created the branch %s at %s, in %s.", view.OneLine(branch), view.ShortID(commit), view.OneLine(directory))
}

// WithBranchAdvice says what to do if the error is that a new branch's name is taken.
func WithBranchAdvice(err error) error {
	if fault.Has(err, reason.BranchTaken) {
		return fault.WithAdvice(err, "Choose another name, or give that branch a worktree with `git worktree add` if it has none.")
	}
	return err
}
