package project

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/realpath"
	"github.com/homebase/homebase/services/files/setup"
)

// RelocateProject repairs Git's links first and records the move last, so that a
// repeat finishes what a crash has cut short.
func (r *Registry) RelocateProject(ctx context.Context, request *pb.RelocateProjectRequest) (*pb.RelocateProjectResponse, error) {
	target, err := r.destination(ctx, request.GetNewDirectory())
	if err != nil {
		return nil, err
	}
	// A bare repository may lie in a subfolder of what the user has moved.
	below, _ := realpath.Relative(target.root, target.main)
	oldDirectory := request.GetOldDirectory()
	old, err := r.projectAt(ctx, filepath.Join(oldDirectory, below))
	if fault.Is(err, fault.NotFound) && below != "" {
		old, err = r.projectAt(ctx, oldDirectory)
	}
	switch {
	case fault.Is(err, fault.NotFound) && r.hasMoved(ctx, filepath.Join(oldDirectory, below), target.main): // This call is a repeat.
	case err != nil:
		return nil, err
	case old.GetDirectory() != target.main:
		if err := r.move(ctx, old, target.main, request.GetKeepTrust()); err != nil {
			return nil, err
		}
	}
	project, err := r.projectAt(ctx, target.main)
	if err != nil {
		return nil, err
	}
	r.fillWorktrees(ctx, project)
	return &pb.RelocateProjectResponse{Project: project}, nil
}

// destination checks that a folder is a project's main one.
func (r *Registry) destination(ctx context.Context, directory string) (*location, error) {
	if err := r.access.Check(ctx, directory, accessTimeout); err != nil {
		return nil, err
	}
	target, err := inspect(ctx, directory)
	if fault.Is(err, fault.NotFound) {
		return nil, fault.NotFound.Because(reason.DirectoryNotFound, "%s Homebase moves no files, so move the folder first.", err)
	}
	if err != nil {
		return nil, err
	}
	if target.folder != target.root || target.current != nil && target.root != target.main {
		return nil, notAWorktree("%s is not a project's main folder, but belongs to %s.", directory, target.main)
	}
	return target, nil
}

func (r *Registry) hasMoved(ctx context.Context, from, to string) bool {
	spellings := r.spellings(ctx, from)
	moved, err := sqlite.Value[bool](r.db.QueryRow(ctx, `
		SELECT EXISTS (SELECT 1 FROM former_places f JOIN projects p ON p.id = f.project_id
		               WHERE p.directory = ? AND f.directory IN (SELECT value FROM json_each(?)))`, to, sqlite.List(&spellings)))
	return err == nil && moved
}

func (r *Registry) move(ctx context.Context, project *pb.Project, to string, keepTrust bool) error {
	from := project.GetDirectory()
	if err := r.access.Check(ctx, from, accessTimeout); err != nil {
		return err
	}
	if !isMissing(from) && hasVisibleFiles(from, to) {
		return fault.Conflict.Because(reason.ProjectStillThere,
			"%s is still there. A project follows its folder once that has moved; if you made a copy, rename or remove the original first.", from)
	}
	var linked map[string]string
	if git.IsRepository(to) {
		var err error
		linked, err = git.Repository{Folder: to}.Relink(ctx, func(worktree string) []string { return placesAfterMove(worktree, from, to) })
		if err != nil {
			return err
		}
	}
	if !keepTrust && project.GetTrust() == pb.Trust_TRUST_GRANTED {
		project.Trust = pb.Trust_TRUST_UNSPECIFIED
	}
	defer r.recent.invalidate()
	return r.db.Write(ctx, func(tx *sqlite.Tx) error {
		if err := setup.Move(tx, linked); err != nil {
			return err
		}
		return recordMove(tx, project, to)
	})
}

// hasVisibleFiles overlooks hidden files, which an open editor puts back where a folder was,
// and the project's new folder, as after a move from app to app/main.
func hasVisibleFiles(directory, newDirectory string) bool {
	entries, _ := os.ReadDir(directory)
	return git.IsRepository(directory) || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		path := filepath.Join(directory, entry.Name())
		if rest, leadsThere := realpath.Relative(path, newDirectory); leadsThere {
			return rest != "" && hasVisibleFiles(path, newDirectory)
		}
		return !strings.HasPrefix(entry.Name(), ".")
	})
}

// placesAfterMove returns where a worktree may be once its project's main folder has
// moved: where it was, in the same place relative to that folder, or in a folder of
// worktrees that was renamed to match.
func placesAfterMove(worktree, from, to string) []string {
	relative, _ := filepath.Rel(from, worktree) // Both are absolute.
	places := []string{worktree, filepath.Join(to, relative)}
	if branch, inside := realpath.Relative(WorktreesFolder(from), worktree); inside {
		places = append(places, filepath.Join(WorktreesFolder(to), branch))
	}
	return places
}

// recordMove joins a project to the one at its new folder, if there is one. Any command
// that is typed there adds it, so there often is.
func recordMove(tx *sqlite.Tx, old *pb.Project, to string) error {
	// What a removed project has left there must not run under this one's trust.
	if err := tx.Exec(`UPDATE projects SET settings = NULL WHERE directory = ? AND removed`, to); err != nil {
		return err
	}
	there, err := scanProject(tx.QueryRow(selectProjectAt, to))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	id := cmp.Or(there.GetId(), old.GetId())
	settings := joinSettings(there.GetSettings(), old.GetSettings())
	err = tx.Exec(`UPDATE projects SET directory = ?, trust = ?, settings = ?, removed = 0 WHERE id = ?`,
		to, cmp.Or(there.GetTrust(), old.GetTrust()), sqlite.Proto(&settings), id)
	if err != nil {
		return err
	}
	err = tx.Exec(`REPLACE INTO former_places VALUES (?, ?, ?)`, old.GetId(), old.GetDirectory(), id)
	if err != nil || id == old.GetId() {
		return err
	}
	if err := tx.Exec(`UPDATE former_places SET project_id = ? WHERE project_id = ?`, id, old.GetId()); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM projects WHERE id = ?`, old.GetId())
}
