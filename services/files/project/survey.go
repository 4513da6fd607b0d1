package project

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
)

// A place is a folder and the project around it.
type place struct {
	folder    string // with symbolic links resolved
	main      string
	worktrees []*pb.Worktree
	current   *pb.Worktree // the one that contains folder
}

func survey(ctx context.Context, directory string) (*place, error) {
	folder, err := filepath.EvalSymlinks(directory)
	if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() {
		return nil, fault.NotFound.Because("DIRECTORY_NOT_FOUND", "There is no readable folder at %s.", directory)
	}
	p := &place{folder: folder, main: folder, current: &pb.Worktree{Directory: folder}}
	p.worktrees = []*pb.Worktree{p.current}
	if root, ok := repositoryRoot(folder); ok {
		if err := p.readRepository(ctx, root); err != nil {
			return nil, err
		}
	}
	for _, worktree := range p.worktrees {
		worktree.AgentSettings = agentSettings(worktree.GetDirectory(), p.main)
	}
	return p, nil
}

// repositoryRoot looks for a repository without Git, which a plain folder does
// not need.
func repositoryRoot(folder string) (string, bool) {
	for _, candidate := range withAncestors(folder) {
		link, linkErr := os.Stat(filepath.Join(candidate, ".git"))
		_, headErr := os.Stat(filepath.Join(candidate, ".git", "HEAD"))
		if headErr == nil || linkErr == nil && link.Mode().IsRegular() && link.Size() > 0 {
			return candidate, true
		}
	}
	return "", false
}

func (p *place) readRepository(ctx context.Context, root string) error {
	listing, err := git.Repository{Folder: root}.Output(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return err
	}
	p.worktrees, p.current = nil, nil
	for i, entry := range strings.Split(strings.TrimSpace(listing), "\n\n") {
		worktree, usable := parseWorktree(entry)
		if i == 0 {
			// For a submodule, Git names its own folder instead of the worktree.
			if usable && !isWorktree(worktree.GetDirectory()) && isGitDirOf(ctx, root, worktree.GetDirectory()) {
				worktree.Directory = root
			}
			p.main = worktree.GetDirectory()
		}
		if !usable {
			continue
		}
		p.worktrees = append(p.worktrees, worktree)
		if worktree.GetDirectory() == root {
			p.current = worktree
		}
	}
	// Any folder can hold a .git file that points at a trusted repository.
	if p.current == nil {
		return fault.Rejected.Because("GIT_FAILED",
			"The repository %s does not list %s as a worktree. If it was moved, run `git worktree repair` in it.", p.main, root)
	}
	return nil
}

func parseWorktree(entry string) (worktree *pb.Worktree, usable bool) {
	fields := map[string]string{}
	for line := range strings.SplitSeq(entry, "\n") {
		name, value, _ := strings.Cut(line, " ")
		fields[name] = value
	}
	worktree = &pb.Worktree{Directory: fields["worktree"], Branch: strings.TrimPrefix(fields["branch"], "refs/heads/")}
	resolved, err := filepath.EvalSymlinks(worktree.GetDirectory())
	if err != nil {
		return worktree, false
	}
	worktree.Directory = resolved
	_, bare := fields["bare"]
	return worktree, !bare
}

func isWorktree(folder string) bool {
	root, ok := repositoryRoot(folder)
	return ok && root == folder
}

func isGitDirOf(ctx context.Context, root, folder string) bool {
	gitDir, err := git.Repository{Folder: root}.Output(ctx, "rev-parse", "--absolute-git-dir")
	return err == nil && strings.TrimSuffix(gitDir, "\n") == folder
}

func withAncestors(folder string) []string {
	if parent := filepath.Dir(folder); parent != folder {
		return append([]string{folder}, withAncestors(parent)...)
	}
	return []string{folder}
}
