package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/store"
)

// New returns the session that a request asks for, with the project's defaults for what
// it leaves out. It stores nothing.
func New(tx *store.Tx, request *pb.CreateSessionRequest, workspace *pb.Workspace) (*Record, error) {
	defaults := workspace.GetDefaults()
	agent := cmp.Or(request.GetAgent(), defaults.GetAgent())
	if agent == pb.Agent_AGENT_UNSPECIFIED {
		return nil, fault.Invalid.New("Name an agent, or give the project a default one.")
	}
	permissionMode := cmp.Or(request.GetPermissionMode(), defaults.GetPermissionMode(), pb.PermissionMode_PERMISSION_MODE_ASK)
	if agent != defaults.GetAgent() {
		defaults = nil // The others belong to that agent.
	}
	account, err := profile.Find(tx, agent, cmp.Or(request.GetProfile(), defaults.GetProfile()))
	if err != nil {
		return nil, err
	}
	if err := checkMode(agent, permissionMode); err != nil {
		return nil, err
	}
	now := timestamppb.Now()
	return &Record{Session: &pb.Session{
		Id: uuid.NewString(), Title: request.GetTitle(), CreatedAt: now, ActiveAt: now,
		ProjectId: workspace.GetProjectId(), ProjectDirectory: workspace.GetDirectory(), Subfolder: workspace.GetSubfolder(),
		Agent: agent, Profile: account.GetName(), PermissionMode: permissionMode, Capabilities: registry.Lookup(agent).Capabilities,
		Model:           cmp.Or(request.GetModel(), defaults.GetModel()),
		ReasoningEffort: cmp.Or(request.GetReasoningEffort(), defaults.GetReasoningEffort()),
	}}, nil
}

// checkMode refuses a mode that an agent does not have, which its adapter would take for another.
func checkMode(agent pb.Agent, mode pb.PermissionMode) error {
	if described := registry.Lookup(agent); !slices.Contains(described.Modes, mode) {
		return fault.Rejected.Because(reason.CapabilityMissing, "%s does not have this permission mode.", described.Title)
	}
	return nil
}

// Create adds an empty session.
func Create(tx *store.Tx, request *pb.CreateSessionRequest, workspace *pb.Workspace) (*pb.CreateSessionResponse, error) {
	r, err := New(tx, request, workspace)
	if err != nil {
		return nil, err
	}
	if err := Insert(tx, r); err != nil {
		return nil, err
	}
	created, err := View(tx, r.GetId())
	return &pb.CreateSessionResponse{Session: created}, err
}

// Configure changes the settings that the request sets.
func Configure(tx *store.Tx, request *pb.UpdateSessionRequest) (*pb.UpdateSessionResponse, error) {
	id := request.GetAppSessionId()
	wanted := cmp.Or(request.GetPermissionMode(), pb.PermissionMode_PERMISSION_MODE_ASK)
	if request.PermissionMode != nil {
		r, err := Live(tx, id)
		if err != nil {
			return nil, err
		}
		if err := checkMode(r.GetAgent(), wanted); err != nil {
			return nil, err
		}
		if loss := r.Work().Loss(wanted); loss != "" && request.GetKeepWork() {
			return nil, fault.Conflict.Because(reason.WouldEndWork, "%s", loss)
		}
	}
	err := Update(tx, id, func(r *Record) {
		if request.PermissionMode != nil {
			r.PermissionMode = wanted
		}
		r.Model = *cmp.Or(request.Model, &r.Model)
		r.ReasoningEffort = *cmp.Or(request.ReasoningEffort, &r.ReasoningEffort)
		r.Title = *cmp.Or(request.Title, &r.Title)
		r.Archived = *cmp.Or(request.Archived, &r.Archived)
	})
	if err != nil {
		return nil, err
	}
	updated, err := View(tx, id)
	return &pb.UpdateSessionResponse{Session: updated}, err
}

// WithChangedMode returns the sessions whose mode has changed since their agent last got one.
func WithChangedMode(tx *store.Tx) ([]string, error) {
	return tx.Strings(`SELECT id FROM sessions WHERE working_mode NOT IN (0, permission_mode)`)
}

// Title makes a title of a message.
func Title(text string) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(fmt.Sprintf("%.80s", firstLine))
}
