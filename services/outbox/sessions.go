package outbox

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/services/outbox/export"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/worktrees"
)

// sessions implements SessionService.
type sessions struct {
	store     *store.Store
	bridge    pb.BridgeServiceClient
	worktrees worktrees.Worktrees
	modes     *modes
}

func (s sessions) CreateSession(ctx context.Context, request *pb.CreateSessionRequest) (*pb.CreateSessionResponse, error) {
	setting, err := s.setting(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	crashpoint.Before(crashpoint.CreateSession)
	created, err := s.store.CreateSession(ctx, request, setting)
	crashpoint.After(crashpoint.CreateSession)
	return created, err
}

func (s sessions) setting(ctx context.Context, directory, subfolder string) (store.Setting, error) {
	workspace, err := s.worktrees.ResolveFolder(ctx, directory, subfolder)
	if err != nil {
		return store.Setting{}, err
	}
	declared, err := s.bridge.ListCapabilities(ctx, new(pb.ListCapabilitiesRequest))
	return store.Setting{Workspace: workspace, Agents: declared.GetAgents()}, err
}

func (s sessions) GetSession(ctx context.Context, request *pb.GetSessionRequest) (*pb.GetSessionResponse, error) {
	session, err := s.store.Session(ctx, request.GetAppSessionId())
	return &pb.GetSessionResponse{Session: session}, err
}

func (s sessions) ListSessions(ctx context.Context, request *pb.ListSessionsRequest) (*pb.ListSessionsResponse, error) {
	s.worktrees.TryScan(ctx, listScanTimeout)
	return s.store.ListSessions(ctx, request)
}

func (s sessions) WatchSessions(_ *pb.WatchSessionsRequest, stream pb.SessionService_WatchSessionsServer) error {
	s.worktrees.TryScan(stream.Context(), listScanTimeout)
	return s.store.WatchSessions(stream.Context(), stream.Send)
}

func (s sessions) ScanWorktrees(ctx context.Context, request *pb.ScanWorktreesRequest) (*pb.ScanWorktreesResponse, error) {
	workspace, err := s.worktrees.Resolve(ctx, request.GetProjectDirectory())
	if err != nil {
		return nil, err
	}
	return new(pb.ScanWorktreesResponse), s.worktrees.Scan(ctx, workspace.GetProjectId())
}

func (s sessions) SearchSessions(ctx context.Context, request *pb.SearchSessionsRequest) (*pb.SearchSessionsResponse, error) {
	return s.store.Search(ctx, request)
}

func (s sessions) ExportSession(ctx context.Context, request *pb.ExportSessionRequest) (*pb.ExportSessionResponse, error) {
	return export.Page(ctx, s.store, request)
}

func (s sessions) UpdateSession(ctx context.Context, request *pb.UpdateSessionRequest) (*pb.UpdateSessionResponse, error) {
	if request.PermissionMode != nil {
		return s.modes.change(ctx, request)
	}
	return s.store.UpdateSession(ctx, request)
}

func (s sessions) DeleteSession(ctx context.Context, request *pb.DeleteSessionRequest) (*pb.DeleteSessionResponse, error) {
	crashpoint.Before(crashpoint.DeleteSession)
	deleted, err := s.store.DeleteSession(ctx, request)
	crashpoint.After(crashpoint.DeleteSession)
	if err != nil {
		return nil, err
	}
	awaitStored(ctx, s.store, request.GetAppSessionId(), func() (bool, error) {
		unconfirmed, err := s.store.DeletedSessions(ctx)
		return !slices.Contains(unconfirmed, request.GetAppSessionId()), err
	})
	return deleted, nil
}
