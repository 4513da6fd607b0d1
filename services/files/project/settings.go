package project

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

// UpdateProject changes a project's settings.
func (r *Registry) UpdateProject(ctx context.Context, request *pb.UpdateProjectRequest) (*pb.UpdateProjectResponse, error) {
	response, err := idempotency.Write(ctx, r.db, request, func(tx *sqlite.Tx) (*pb.UpdateProjectResponse, error) {
		project, err := scanProject(tx.QueryRow(selectProject, request.GetProjectId()))
		if err != nil {
			return nil, err
		}
		if project.Settings, err = updated(project.GetSettings(), request); err != nil {
			return nil, err
		}
		err = tx.Exec(`UPDATE projects SET settings = ? WHERE id = ?`, sqlite.Proto(&project.Settings), project.GetId())
		return &pb.UpdateProjectResponse{Project: project}, err
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, notFound(request.GetProjectId())
	} else if err != nil {
		return nil, err
	}
	r.fillWorktrees(ctx, response.GetProject())
	return response, nil
}

func updated(old *pb.ProjectSettings, request *pb.UpdateProjectRequest) (*pb.ProjectSettings, error) {
	kept := old.GetDefaults()
	defaults := &pb.SessionDefaults{
		Agent:          givenOr(request.Agent, kept.GetAgent()),
		PermissionMode: givenOr(request.PermissionMode, kept.GetPermissionMode()),
	}
	if defaults.GetAgent() != kept.GetAgent() {
		kept = nil
	}
	defaults.Profile = givenOr(request.Profile, kept.GetProfile())
	defaults.Model = givenOr(request.Model, kept.GetModel())
	defaults.ReasoningEffort = givenOr(request.ReasoningEffort, kept.GetReasoningEffort())
	if defaults.GetAgent() == pb.Agent_AGENT_UNSPECIFIED && cmp.Or(defaults.GetProfile(), defaults.GetModel(), defaults.GetReasoningEffort()) != "" {
		return nil, fault.Invalid.Because(reason.NoDefaultAgent, "A default profile, model or effort belongs to one agent. Set the default agent too.")
	}
	return &pb.ProjectSettings{
		Defaults:     defaults,
		SetupCommand: givenOr(request.SetupCommand, old.GetSetupCommand()),
		Wrapper:      cmp.Or(request.GetWrapper(), &pb.Wrapper{Words: old.GetWrapper()}).GetWords(),
	}, nil
}

func givenOr[T any](given *T, kept T) T { return *cmp.Or(given, &kept) }
