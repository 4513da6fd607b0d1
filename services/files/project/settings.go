package project

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

// TrustProject records the user's answer.
func (r *Registry) TrustProject(ctx context.Context, request *pb.TrustProjectRequest) (*pb.TrustProjectResponse, error) {
	defer r.recent.invalidate()
	response, err := idempotency.Write(ctx, r.db, request, func(tx *sqlite.Tx) (*pb.TrustProjectResponse, error) {
		project, err := loadProject(tx, request.GetProjectId())
		if err != nil {
			return nil, err
		}
		project.Trust = pb.Trust_TRUST_REFUSED
		if request.GetTrusted() {
			project.Trust = pb.Trust_TRUST_GRANTED
		}
		return &pb.TrustProjectResponse{Project: project}, tx.Exec(`UPDATE projects SET trust = ? WHERE id = ?`, project.GetTrust(), project.GetId())
	})
	if err == nil {
		r.fillWorktrees(ctx, response.GetProject())
	}
	return response, err
}

// UpdateProject changes a project's settings.
func (r *Registry) UpdateProject(ctx context.Context, request *pb.UpdateProjectRequest) (*pb.UpdateProjectResponse, error) {
	response, err := idempotency.Write(ctx, r.db, request, func(tx *sqlite.Tx) (*pb.UpdateProjectResponse, error) {
		project, err := loadProject(tx, request.GetProjectId())
		if err != nil {
			return nil, err
		}
		project.Settings, err = updatedSettings(project.GetSettings(), request)
		if err != nil {
			return nil, err
		}
		err = tx.Exec(`UPDATE projects SET settings = ? WHERE id = ?`, sqlite.Proto(&project.Settings), project.GetId())
		return &pb.UpdateProjectResponse{Project: project}, err
	})
	if err == nil {
		r.fillWorktrees(ctx, response.GetProject())
	}
	return response, err
}

func updatedSettings(old *pb.ProjectSettings, request *pb.UpdateProjectRequest) (*pb.ProjectSettings, error) {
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

// joinSettings fills in what the newer settings leave unset.
func joinSettings(newer, older *pb.ProjectSettings) *pb.ProjectSettings {
	if newer == nil || older == nil {
		return cmp.Or(newer, older)
	}
	joined := proto.CloneOf(older)
	agent := older.GetDefaults().GetAgent()
	if cmp.Or(newer.GetDefaults().GetAgent(), agent) != agent {
		// The profile, model and effort belong to their agent.
		joined.Defaults = &pb.SessionDefaults{PermissionMode: older.GetDefaults().GetPermissionMode()}
	}
	if len(newer.GetWrapper()) > 0 {
		joined.Wrapper = nil // Merge would append to it.
	}
	proto.Merge(joined, newer)
	return joined
}
