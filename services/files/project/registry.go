// Package project keeps the projects that the user has added, with their trust and
// settings. Worktrees and agent settings are read from disk each time, never stored.
package project

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/gitversion"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/files/consent"
)

const (
	projectColumns = `id, directory, trust, settings`
	// selectProjectAt includes removed projects.
	selectProjectAt = `SELECT ` + projectColumns + ` FROM projects WHERE directory = ?`
)

// How long a call waits for macOS to open a folder.
const (
	// accessTimeout gives a user who is at the computer time to answer.
	accessTimeout = 20 * time.Second
	// listTimeout is for calls that cover every project, which one must not hold up.
	listTimeout = 500 * time.Millisecond
)

// A Registry implements ProjectService. The proto documents its methods.
type Registry struct {
	db     *sqlite.DB
	dir    home.Dir
	access *consent.Guard
	recent recentWorktrees
	mains  mainWorktrees
}

// NewRegistry returns the registry that a data folder's database holds.
func NewRegistry(db *sqlite.DB, dir home.Dir, access *consent.Guard) *Registry {
	return &Registry{db: db, dir: dir, access: access}
}

// AddProject adds the project that contains a folder.
func (r *Registry) AddProject(ctx context.Context, request *pb.AddProjectRequest) (*pb.AddProjectResponse, error) {
	found, err := r.locationOf(ctx, request.GetDirectory(), inspect)
	if err != nil {
		return nil, err
	}
	trust := pb.Trust_TRUST_UNSPECIFIED
	if request.GetTrusted() {
		trust = pb.Trust_TRUST_GRANTED
	}
	defer r.recent.invalidate()
	return idempotency.Write(ctx, r.db, request, func(tx *sqlite.Tx) (*pb.AddProjectResponse, error) {
		project, err := scanProject(tx.QueryRow(`
				INSERT INTO projects (id, directory, trust) VALUES (?, ?, ?)
				ON CONFLICT (directory) DO UPDATE SET trust = iif(?, excluded.trust, trust), removed = 0
				RETURNING `+projectColumns,
			uuid.NewString(), found.main, trust, request.GetTrusted()))
		project.Worktrees = found.worktrees
		return &pb.AddProjectResponse{Project: project, Worktree: found.current, Subfolder: found.subfolder()}, err
	})
}

// ListProjects returns every project.
func (r *Registry) ListProjects(ctx context.Context, _ *pb.ListProjectsRequest) (*pb.ListProjectsResponse, error) {
	projects, err := r.projects(ctx)
	for _, project := range projects {
		r.fillWorktrees(ctx, project)
	}
	return &pb.ListProjectsResponse{Projects: projects}, err
}

func (r *Registry) projects(ctx context.Context) ([]*pb.Project, error) {
	return sqlite.Select(ctx, r.db, scanProject, `SELECT `+projectColumns+` FROM projects WHERE NOT removed ORDER BY directory`)
}

// Locate returns the added project of a worktree or a bare repository, and that
// worktree, which is nil for the latter.
func (r *Registry) Locate(ctx context.Context, directory string) (*pb.Project, *pb.Worktree, error) {
	return r.locate(ctx, directory, inspect)
}

func (r *Registry) locate(ctx context.Context, directory string, inspect inspector) (*pb.Project, *pb.Worktree, error) {
	found, err := r.locationOf(ctx, directory, inspect)
	switch {
	case fault.Is(err, fault.NotFound):
		return nil, nil, notAWorktree("%s", err)
	case err != nil:
		return nil, nil, err
	case found.folder != found.root:
		return nil, nil, notAWorktree("%s is not a worktree, but a folder inside %s.", directory, found.root)
	}
	project, err := scanProject(r.db.QueryRow(ctx, selectProjectAt+` AND NOT removed`, found.main))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil, r.withMoveAdvice(ctx, directory, r.notAdded(ctx, directory, found.main))
	}
	project.Worktrees = found.worktrees
	return project, found.current, err
}

// An inspector is inspect, or its cache.
type inspector func(ctx context.Context, directory string) (*location, error)

// locationOf inspects a folder that a caller has named, once macOS allows it.
func (r *Registry) locationOf(ctx context.Context, directory string, inspect inspector) (*location, error) {
	if err := r.access.Check(ctx, directory, accessTimeout); err != nil {
		return nil, err
	}
	found, err := inspect(ctx, directory)
	if err != nil {
		return nil, r.withMoveAdvice(ctx, directory, err)
	}
	return r.withMainWorktree(ctx, found), nil
}

// InspectGit describes the Git that this service runs.
func (*Registry) InspectGit(ctx context.Context, _ *pb.InspectGitRequest) (*pb.InspectGitResponse, error) {
	return &pb.InspectGitResponse{Git: gitversion.Inspect(ctx)}, nil
}

func notAWorktree(format string, args ...any) error {
	return fault.Rejected.Because(reason.NotAWorktree, format, args...)
}

// loadProject does not find a project that was removed.
func loadProject(tx *sqlite.Tx, id string) (*pb.Project, error) {
	project, err := scanProject(tx.QueryRow(`SELECT `+projectColumns+` FROM projects WHERE id = ? AND NOT removed`, id))
	return project, sqlite.IfNoRows(err, fault.NotFound.Because(reason.ProjectNotFound, "There is no project %s.", id))
}

func scanProject(row sqlite.Scanner) (*pb.Project, error) {
	project := new(pb.Project)
	return project, row.Scan(&project.Id, &project.Directory, &project.Trust, sqlite.Proto(&project.Settings))
}

// fillWorktrees gives a project a problem instead if its folder is unreadable, so that
// one unplugged disk does not hide the others.
func (r *Registry) fillWorktrees(ctx context.Context, project *pb.Project) {
	directory := project.GetDirectory()
	if err := r.access.Check(ctx, directory, listTimeout); err != nil {
		project.Problem = fault.From(err).Message
		return
	}
	if isMissing(directory) {
		project.Missing = true
		project.Problem = missingAdvice(directory)
		return
	}
	found, err := inspect(ctx, directory)
	if err != nil {
		project.Problem = fault.From(err).Message
		return
	}
	project.Worktrees = found.worktrees
}

// canOpen reports whether a look into a folder would neither wait for the user nor be refused.
func (r *Registry) canOpen(ctx context.Context, directory string) bool {
	return r.access.Check(ctx, directory, listTimeout) == nil
}
