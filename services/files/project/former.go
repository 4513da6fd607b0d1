package project

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// moves is what is known of the projects that have moved.
type moves struct {
	// currentIDs gives another id for a project that has joined the one at its new folder.
	currentIDs map[string]string
	// formerMains has the main folders that each project has had, oldest first.
	formerMains map[string][]string
}

func (r *Registry) moves(ctx context.Context) (moves, error) {
	m := moves{map[string]string{}, map[string][]string{}}
	places, err := sqlite.Select(ctx, r.db, func(row sqlite.Scanner) (p struct{ formerID, id, main string }, err error) {
		err = row.Scan(&p.formerID, &p.id, &p.main)
		return p, err
	}, `SELECT former_id, project_id, directory FROM former_places ORDER BY rowid`)
	for _, p := range places {
		m.currentIDs[p.formerID] = p.id
		m.formerMains[p.id] = append(m.formerMains[p.id], p.main)
	}
	return m, err
}

// formerDirectories returns where a worktree may have been before its project moved.
// It leaves out a place that another project has taken.
func (r *Registry) formerDirectories(ctx context.Context, project *pb.Project, worktree string) ([]string, error) {
	mains, err := sqlite.Select(ctx, r.db, sqlite.Value[string], `
		SELECT directory FROM former_places WHERE project_id = ? AND directory NOT IN (SELECT directory FROM projects)`, project.GetId())
	var directories []string
	for _, main := range mains {
		directories = append(directories, placesAfterMove(worktree, project.GetDirectory(), main)...)
	}
	slices.Sort(directories)
	return slices.DeleteFunc(slices.Compact(directories), func(directory string) bool { return directory == worktree }), err
}

// findMoved returns which of a project's worktrees is the one that was at a directory, or "".
func findMoved(project *location, formerMains []string, directory string) string {
	for _, main := range formerMains {
		for _, candidate := range placesAfterMove(directory, main, project.main) {
			if slices.ContainsFunc(project.worktrees, func(w *pb.Worktree) bool { return w.GetDirectory() == candidate }) {
				return candidate
			}
		}
	}
	return ""
}
