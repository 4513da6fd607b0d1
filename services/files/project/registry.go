// Package project keeps the projects that the user has added, and their trust.
// Worktrees and agent settings are read from disk each time, never stored.
package project

import (
	"context"
	"database/sql"
	"embed"
	"errors"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

//go:embed migrations
var schema embed.FS

// A Registry implements ProjectService. The proto documents its methods.
type Registry struct {
	pb.UnimplementedProjectServiceServer
	db     *sqlite.DB
	recent recentWorktrees
}

// Open opens the registry's database.
func Open(ctx context.Context, path string) (*Registry, error) {
	db, err := sqlite.Open(ctx, path, schema)
	if err != nil {
		return nil, err
	}
	return &Registry{db: db}, nil
}

// Close closes the database.
func (r *Registry) Close() error { return r.db.Close() }

// AddProject adds the project that contains a folder.
func (r *Registry) AddProject(ctx context.Context, request *pb.AddProjectRequest) (response *pb.AddProjectResponse, err error) {
	place, err := survey(ctx, request.GetDirectory())
	if err != nil {
		return nil, err
	}
	trust := pb.Trust_TRUST_UNSPECIFIED
	if request.GetTrusted() {
		trust = pb.Trust_TRUST_GRANTED
	}
	defer r.recent.forget()
	err = r.db.Write(ctx, func(tx *sqlite.Tx) error {
		response, err = idempotency.Once(tx, request, func() (*pb.AddProjectResponse, error) {
			project, err := scanProject(tx.QueryRow(`
				INSERT INTO projects VALUES (?, ?, ?)
				ON CONFLICT (directory) DO UPDATE SET trust = iif(?, excluded.trust, trust)
				RETURNING id, directory, trust`,
				uuid.NewString(), place.main, trust, request.GetTrusted()))
			project.Worktrees = place.worktrees
			return &pb.AddProjectResponse{Project: project, Worktree: place.current}, err
		})
		return err
	})
	return response, err
}

// ListProjects returns every project.
func (r *Registry) ListProjects(ctx context.Context, _ *pb.ListProjectsRequest) (*pb.ListProjectsResponse, error) {
	var projects []*pb.Project
	err := r.db.Read(ctx, func(tx *sqlite.Tx) (err error) {
		projects, err = sqlite.All(tx, scanProject, `SELECT id, directory, trust FROM projects ORDER BY directory`)
		return err
	})
	for _, project := range projects {
		fillWorktrees(ctx, project)
	}
	return &pb.ListProjectsResponse{Projects: projects}, err
}

// TrustProject records the user's answer.
func (r *Registry) TrustProject(ctx context.Context, request *pb.TrustProjectRequest) (response *pb.TrustProjectResponse, err error) {
	trust := pb.Trust_TRUST_REFUSED
	if request.GetTrusted() {
		trust = pb.Trust_TRUST_GRANTED
	}
	defer r.recent.forget()
	err = r.db.Write(ctx, func(tx *sqlite.Tx) error {
		response, err = idempotency.Once(tx, request, func() (*pb.TrustProjectResponse, error) {
			project, err := scanProject(tx.QueryRow(
				`UPDATE projects SET trust = ? WHERE id = ? RETURNING id, directory, trust`, trust, request.GetProjectId()))
			return &pb.TrustProjectResponse{Project: project}, err
		})
		return err
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fault.NotFound.Because("PROJECT_NOT_FOUND", "There is no project %s.", request.GetProjectId())
	} else if err != nil {
		return nil, err
	}
	fillWorktrees(ctx, response.GetProject())
	return response, nil
}

// ResolveWorktree checks that an agent may work in a folder.
func (r *Registry) ResolveWorktree(ctx context.Context, request *pb.ResolveWorktreeRequest) (*pb.ResolveWorktreeResponse, error) {
	directory := request.GetDirectory()
	place, err := survey(ctx, directory)
	if fault.Is(err, fault.NotFound) {
		return nil, notAWorktree("%s", err)
	} else if err != nil {
		return nil, err
	}
	if place.folder != place.current.GetDirectory() {
		return nil, notAWorktree("%s is not a worktree, but a folder inside %s.", directory, place.current.GetDirectory())
	}

	var project *pb.Project
	err = r.db.Read(ctx, func(tx *sqlite.Tx) error {
		project, err = scanProject(tx.QueryRow(`SELECT id, directory, trust FROM projects WHERE directory = ?`, place.main))
		return err
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, notAWorktree("%s is not a worktree of an added project. Add it with project.add first.", directory)
	} else if err != nil {
		return nil, err
	}

	workspace := &pb.Workspace{
		ProjectId:     project.GetId(),
		Directory:     place.folder,
		MainDirectory: place.main,
		Trusted:       project.GetTrust() == pb.Trust_TRUST_GRANTED,
	}
	if !workspace.GetTrusted() {
		workspace.BlockedSettings = place.current.GetAgentSettings()
	}
	return &pb.ResolveWorktreeResponse{Workspace: workspace}, nil
}

func notAWorktree(format string, args ...any) error {
	return fault.Rejected.Because("NOT_A_WORKTREE", format, args...)
}

func scanProject(row sqlite.Scanner) (*pb.Project, error) {
	project := new(pb.Project)
	return project, row.Scan(&project.Id, &project.Directory, &project.Trust)
}

// fillWorktrees leaves a project without worktrees if its folder is unreadable,
// so that one unplugged disk does not hide the others.
func fillWorktrees(ctx context.Context, project *pb.Project) {
	if place, err := survey(ctx, project.GetDirectory()); err == nil {
		project.Worktrees = place.worktrees
	}
}
