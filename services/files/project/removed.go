package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/files/git"
)

// WorktreesFolder returns the folder that holds a project's new worktrees by default.
func WorktreesFolder(main string) string { return strings.TrimSuffix(main, ".git") + ".worktrees" }

// removedAmong returns those of a project's worktrees that are surely gone.
func removedAmong(ctx context.Context, project *pb.Project, suspects []string) (removed []*pb.RemovedWorktree, err error) {
	main := project.GetDirectory()
	if len(suspects) == 0 || !git.IsRepository(main) {
		return nil, nil
	}
	listed, err := git.Repository{Folder: main}.Worktrees(ctx)
	successor := slices.IndexFunc(listed, git.Worktree.Usable)
	if err != nil || successor < 0 {
		return nil, err
	}
	for _, directory := range suspects {
		i := slices.IndexFunc(listed, func(w git.Worktree) bool { return w.Directory == directory })
		if i < 0 || !listed[i].Locked && wasDeleted(ctx, directory, main) {
			removed = append(removed, &pb.RemovedWorktree{ProjectId: project.GetId(), Directory: directory, Successor: listed[successor].Directory})
		}
	}
	return removed, nil
}

// wasDeleted tells a deleted folder from one on a disk that is not mounted, which
// Git cannot do. Such a disk leaves its mount point empty, or takes it along.
func wasDeleted(ctx context.Context, directory, main string) bool {
	if !isAbsent(directory) {
		return false
	}
	// Near the project, an empty folder is usual. But a deletion changes the folder above,
	// and an uncovered mount point is older than the worktree.
	if above := withAncestors(directory); slices.Contains(above, main) || slices.Contains(above, WorktreesFolder(main)) {
		for folder := filepath.Dir(directory); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if info, err := os.Stat(folder); err == nil {
				return !info.ModTime().Before(git.Repository{Folder: main}.LinkedAt(ctx, directory))
			}
		}
	}
	siblings, _ := os.ReadDir(filepath.Dir(directory))
	return len(siblings) > 0
}

// isAbsent is false for a path that merely cannot be read.
func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
