package outbox

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/services/outbox/erase"
	"github.com/homebase/homebase/services/outbox/export"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

func (s *service) CreateSession(ctx context.Context, request *pb.CreateSessionRequest) (*pb.CreateSessionResponse, error) {
	workspace, err := s.worktrees.Resolve(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	crashpoint.Before(crashpoint.CreateSession)
	defer crashpoint.After(crashpoint.CreateSession)
	return store.Once(ctx, s.db, request, func(tx *store.Tx, request *pb.CreateSessionRequest) (*pb.CreateSessionResponse, error) {
		return session.Create(tx, request, workspace)
	})
}

func (s *service) StartSession(ctx context.Context, request *pb.StartSessionRequest) (*pb.StartSessionResponse, error) {
	workspace, err := s.worktrees.Resolve(ctx, request.GetSession().GetProjectDirectory(), request.GetSession().GetSubfolder())
	if err != nil {
		return nil, err
	}
	return s.starter.Start(ctx, request, workspace)
}

func (s *service) GetSession(ctx context.Context, request *pb.GetSessionRequest) (*pb.GetSessionResponse, error) {
	found, err := store.Query(ctx, s.db, request.GetAppSessionId(), session.View)
	return &pb.GetSessionResponse{Session: found}, err
}

func (s *service) ListSessions(ctx context.Context, request *pb.ListSessionsRequest) (*pb.ListSessionsResponse, error) {
	s.worktrees.TryScan(ctx, listScanTimeout)
	return store.Query(ctx, s.db, request, session.List)
}

func (s *service) WatchSessions(_ *pb.WatchSessionsRequest, stream pb.SessionService_WatchSessionsServer) error {
	s.worktrees.TryScan(stream.Context(), listScanTimeout)
	return session.Watch(stream.Context(), s.db, stream.Send)
}

func (s *service) SearchSessions(ctx context.Context, request *pb.SearchSessionsRequest) (*pb.SearchSessionsResponse, error) {
	return store.Query(ctx, s.db, request, session.Search)
}

func (s *service) ExportSession(ctx context.Context, request *pb.ExportSessionRequest) (*pb.ExportSessionResponse, error) {
	return store.Query(ctx, s.db, request, export.Page)
}

func (s *service) UpdateSession(ctx context.Context, request *pb.UpdateSessionRequest) (*pb.UpdateSessionResponse, error) {
	if request.PermissionMode != nil {
		return s.changeMode(ctx, request)
	}
	return store.Once(ctx, s.db, request, session.Configure)
}

func (s *service) DeleteSession(ctx context.Context, request *pb.DeleteSessionRequest) (*pb.DeleteSessionResponse, error) {
	crashpoint.Before(crashpoint.DeleteSession)
	deleted, err := erase.Delete(ctx, s.db, request)
	crashpoint.After(crashpoint.DeleteSession)
	if err != nil {
		return nil, err
	}
	s.awaitStored(ctx, request.GetAppSessionId(), func() (bool, error) {
		pending, err := erase.Pending(ctx, s.db)
		return !slices.Contains(pending, request.GetAppSessionId()), err
	})
	return deleted, nil
}
