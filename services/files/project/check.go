package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
)

// CheckWorktrees picks out the worktrees that have moved or are surely gone. Every
// listing of sessions comes here, so Git runs only if something is amiss.
func (r *Registry) CheckWorktrees(ctx context.Context, request *pb.CheckWorktreesRequest) (*pb.CheckWorktreesResponse, error) {
	projects, err := r.projects(ctx)
	if err != nil {
		return nil, err
	}
	moves, err := r.moves(ctx)
	if err != nil {
		return nil, err
	}
	byProject := map[string][]*pb.Workspace{}
	for _, worktree := range request.GetWorktrees() {
		id := cmp.Or(moves.currentIDs[worktree.GetProjectId()], worktree.GetProjectId())
		byProject[id] = append(byProject[id], worktree)
	}

	found := new(pb.CheckWorktreesResponse)
	for _, project := range projects {
		if err := r.check(ctx, project, moves.formerMains[project.GetId()], byProject[project.GetId()], found); err != nil {
			slog.WarnContext(ctx, "could not check a project's worktrees", "project", project.GetId(), "reason", fault.From(err).Reason)
		}
	}
	return found, nil
}

// check adds to found what has become of some of a project's worktrees.
func (r *Registry) check(ctx context.Context, project *pb.Project, formerMains []string, worktrees []*pb.Workspace, found *pb.CheckWorktreesResponse) error {
	main := project.GetDirectory()
	suspects := slices.DeleteFunc(worktrees, func(worktree *pb.Workspace) bool { return !r.isSuspect(ctx, project, formerMains, worktree) })
	if len(suspects) == 0 || !r.canOpen(ctx, main) || isMissing(main) {
		return nil
	}
	now, err := inspect(ctx, main)
	if err != nil {
		return err
	}

	for _, worktree := range suspects {
		directory := worktree.GetDirectory()
		newDirectory := cmp.Or(findMoved(now, formerMains, directory), directory)
		switch {
		case newDirectory != directory || worktree.GetProjectId() != project.GetId():
			found.Moved = append(found.Moved, &pb.MovedWorktree{
				ProjectId: worktree.GetProjectId(), Directory: directory, NewProjectId: project.GetId(), NewDirectory: newDirectory,
			})
		case git.IsRepository(main) && len(now.worktrees) > 0 && wasRemoved(ctx, now.listed, directory, main):
			found.Removed = append(found.Removed, &pb.RemovedWorktree{
				ProjectId: project.GetId(), Directory: directory, Successor: now.worktrees[0].GetDirectory(),
			})
		}
	}
	return nil
}

// isSuspect tells without Git whether a worktree may have moved or gone.
func (r *Registry) isSuspect(ctx context.Context, project *pb.Project, formerMains []string, worktree *pb.Workspace) bool {
	switch directory := worktree.GetDirectory(); {
	case worktree.GetProjectId() != project.GetId():
		return true
	case directory == project.GetDirectory() || !r.canOpen(ctx, directory):
		return false
	case len(formerMains) > 0 && (slices.Contains(formerMains, directory) || isMissing(directory)):
		return true // Another repository, or a link, may stand in its place.
	default:
		return isAbsent(filepath.Join(directory, ".git"))
	}
}

// wasRemoved reports whether a worktree is surely gone.
func wasRemoved(ctx context.Context, listed []git.Worktree, directory, main string) bool {
	i := slices.IndexFunc(listed, func(w git.Worktree) bool { return w.Directory == directory })
	return i < 0 || !listed[i].Locked && wasDeleted(ctx, directory, main)
}

// wasDeleted tells a deleted folder from one on a disk that is not mounted, which
// Git cannot do. Such a disk leaves its mount point empty, or takes it along.
func wasDeleted(ctx context.Context, directory, main string) bool {
	if !isAbsent(directory) {
		return false
	}
	// Near the project, an empty folder is usual. But a deletion changes the folder above,
	// and an uncovered mount point is older than the worktree.
	if isNear(directory, main) {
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
