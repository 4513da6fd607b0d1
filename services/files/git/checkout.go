package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const branchPrefix = "refs/heads/"

// CheckNewBranch says why a branch cannot be made, if it cannot.
func (r Repository) CheckNewBranch(ctx context.Context, name string) error {
	normal, err := r.line(ctx, "check-ref-format", "--normalize", branchPrefix+name)
	if err != nil {
		return err
	}
	if normal != branchPrefix+name || strings.HasPrefix(name, "-") || name == "HEAD" || name == "@" {
		return fault.Invalid.Because(reason.BadBranch, "Git allows no branch named %q. Try letters, digits and dashes, as in fix-login.", name)
	}
	branches, err := r.output(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", branchPrefix)
	for branch := range strings.SplitSeq(branches, "\n") {
		if branch == name {
			return fault.Conflict.Because(reason.BranchTaken, "There is already a branch %s.", name)
		}
		if strings.HasPrefix(branch, name+"/") || strings.HasPrefix(name, branch+"/") {
			return fault.Conflict.Because(reason.BranchTaken, "Git cannot keep a branch %s beside the branch %s.", name, validUTF8(branch))
		}
	}
	return err
}

// Base returns the commit that a name stands for, or HEAD's if there is no name.
func (r Repository) Base(ctx context.Context, name string) (string, error) {
	commit, err := r.commit(ctx, cmp.Or(name, "HEAD"))
	switch {
	case err != nil, commit != "" && !strings.HasPrefix(commit, "^"): // "^main" means all but a commit.
		return commit, err
	case name == "":
		return "", fault.Rejected.Because(reason.NoCommit, "%s has no commit to start from. Make one, or name a base.", r.Folder)
	default:
		return "", fault.Rejected.Because(reason.NoBase, "There is no branch, tag or commit %q in %s.", name, r.Folder)
	}
}

// AddWorktree checks out a new branch in a new worktree. If a call was cut short,
// the next goes on from there.
func (r Repository) AddWorktree(ctx context.Context, directory, branch, commit string) error {
	ctx = context.WithoutCancel(ctx)
	if !IsWorktree(directory) {
		err := r.link(ctx, directory, branch, commit)
		if err != nil || r.Trusted { // In a trusted project, that has filled it too.
			return err
		}
	}
	// Asked in the new worktree, since a conditional include can give it filters of its own.
	added, err := Repository{Folder: directory, Trusted: r.Trusted}.withoutFilters(ctx)
	if err != nil {
		return err
	}
	if err := added.fill(ctx); err != nil {
		return err
	}
	if err := putBack(directory); err != nil {
		return fmt.Errorf("put back the files of an interrupted checkout: %w", err)
	}
	return nil
}

// fill checks out a worktree that is empty or half filled, and changes no file in one
// that is filled. Git writes the index last, so that tells them apart.
func (r Repository) fill(ctx context.Context) error {
	gitDir, err := r.line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	if has(gitDir, "index") {
		return r.checkOut(ctx, "checkout", "--quiet", "--no-recurse-submodules")
	}
	// A checkout that was killed leaves these locks, and perhaps a file that is cut short.
	err = errors.Join(os.RemoveAll(filepath.Join(gitDir, "index.lock")), os.RemoveAll(filepath.Join(gitDir, "locked")))
	if err == nil {
		err = setAside(r.Folder)
	}
	if err != nil {
		return fmt.Errorf("clear an interrupted checkout: %w", err)
	}
	return r.checkOut(ctx, "checkout", "--quiet", "--no-recurse-submodules", "--force")
}

// link makes the branch and the worktree, which stays empty unless the project is trusted.
func (r Repository) link(ctx context.Context, directory, branch, commit string) error {
	found, err := r.commit(ctx, branchPrefix+branch)
	if err == nil && found != commit {
		err = r.change(ctx, "branch", "--", branch, commit)
	}
	if err != nil {
		return err
	}
	checkout := "--no-checkout"
	if r.Trusted {
		checkout = "--checkout"
	}
	err = r.checkOut(ctx, "worktree", "add", "--quiet", checkout, "--", directory, branch)
	if err != nil && found == "" && !IsWorktree(directory) {
		// Or the next attempt would find the name taken. Git refuses if the branch has moved.
		_ = r.change(ctx, "update-ref", "-d", branchPrefix+branch, commit)
	}
	return err
}
