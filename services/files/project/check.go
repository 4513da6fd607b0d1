package project

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// CheckWorktrees picks out the worktrees that have moved or are surely gone. Every
// listing of sessions comes here, so Git runs only if something is amiss.
func (r *Registry) CheckWorktrees(ctx context.Context, request *pb.CheckWorktreesRequest) (*pb.CheckWorktreesResponse, error) {
	projects, err := r.projects(ctx)
	if err != nil {
		return nil, err
	}
	places, err := r.formerPlaces(ctx)
	if err != nil {
		return nil, err
	}
	byProject := map[string][]*pb.Workspace{}
	for _, worktree := range request.GetWorktrees() {
		id := currentID(places, worktree.GetProjectId())
		byProject[id] = append(byProject[id], worktree)
	}

	found := new(pb.CheckWorktreesResponse)
	for _, project := range projects {
		if err := r.check(ctx, project, formerMains(places, project.GetId()), byProject[project.GetId()], found); err != nil {
			slog.WarnContext(ctx, "could not check a project's worktrees", "project", project.GetId(), "reason", fault.From(err).Reason)
		}
	}
	return found, nil
}

// check adds to found what has become of some of a project's worktrees.
func (r *Registry) check(ctx context.Context, project *pb.Project, formerMains []string, worktrees []*pb.Workspace, found *pb.CheckWorktreesResponse) error {
	main := project.GetDirectory()
	suspects := slices.DeleteFunc(worktrees, func(worktree *pb.Workspace) bool { return !r.isSuspect(ctx, project, formerMains, worktree) })
	if len(suspects) == 0 || !r.isOpen(ctx, main) || isMissing(main) {
		return nil
	}
	now, err := survey(ctx, main)
	if err != nil {
		return err
	}

	var lost []string
	for _, worktree := range suspects {
		directory := worktree.GetDirectory()
		newDirectory := cmp.Or(follow(now, formerMains, directory), directory)
		if newDirectory != directory || worktree.GetProjectId() != project.GetId() {
			found.Moved = append(found.Moved, &pb.MovedWorktree{
				ProjectId: worktree.GetProjectId(), Directory: directory, NewProjectId: project.GetId(), NewDirectory: newDirectory,
			})
		} else {
			lost = append(lost, directory)
		}
	}
	removed, err := removedAmong(ctx, project, lost)
	found.Removed = append(found.Removed, removed...)
	return err
}

// isSuspect tells without Git whether a worktree may have moved or gone.
func (r *Registry) isSuspect(ctx context.Context, project *pb.Project, formerMains []string, worktree *pb.Workspace) bool {
	switch directory := worktree.GetDirectory(); {
	case worktree.GetProjectId() != project.GetId():
		return true
	case directory == project.GetDirectory() || !r.isOpen(ctx, directory):
		return false
	case len(formerMains) > 0 && (slices.Contains(formerMains, directory) || isMissing(directory)):
		return true // Another repository, or a link, may stand in its place.
	default:
		return isAbsent(filepath.Join(directory, ".git"))
	}
}
