package project

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// A formerPlace is where a project was before it moved.
type formerPlace struct {
	// formerID differs from projectID if the project then joined another.
	formerID, projectID string
	directory           string
}

func (r *Registry) formerPlaces(ctx context.Context) ([]formerPlace, error) {
	return sqlite.Select(ctx, r.db, func(row sqlite.Scanner) (p formerPlace, err error) {
		err = row.Scan(&p.formerID, &p.projectID, &p.directory)
		return p, err
	}, `SELECT former_id, project_id, directory FROM former_places ORDER BY rowid`)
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

// currentID returns the id of the project that one has joined, or else its own.
func currentID(places []formerPlace, id string) string {
	for _, place := range places {
		if place.formerID == id {
			return place.projectID
		}
	}
	return id
}

// formerMains returns the main folders that a project has had.
func formerMains(places []formerPlace, projectID string) (directories []string) {
	for _, place := range places {
		if place.projectID == projectID {
			directories = append(directories, place.directory)
		}
	}
	return directories
}

// follow returns which of a project's worktrees is the one that was at a directory, or "".
func follow(project *place, formerMains []string, directory string) string {
	for _, main := range formerMains {
		for _, candidate := range placesAfterMove(directory, main, project.main) {
			if slices.ContainsFunc(project.worktrees, func(w *pb.Worktree) bool { return w.GetDirectory() == candidate }) {
				return candidate
			}
		}
	}
	return ""
}
