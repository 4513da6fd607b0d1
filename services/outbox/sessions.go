package outbox

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/store"
)

// sessions implements SessionService.
type sessions struct {
	pb.UnimplementedSessionServiceServer
	store    *store.Store
	bridge   pb.BridgeServiceClient
	projects pb.ProjectServiceClient
}

func (s sessions) CreateSession(ctx context.Context, request *pb.CreateSessionRequest) (*pb.CreateSessionResponse, error) {
	resolved, err := s.projects.ResolveWorktree(ctx, &pb.ResolveWorktreeRequest{Directory: request.GetProjectDirectory()})
	if err != nil {
		return nil, err
	}
	declared, err := s.bridge.ListCapabilities(ctx, new(pb.ListCapabilitiesRequest))
	if err != nil {
		return nil, err
	}
	var capabilities []pb.Capability
	for _, agent := range declared.GetAgents() {
		if agent.GetAgent() == request.GetAgent() {
			capabilities = agent.GetCapabilities()
		}
	}
	return s.store.CreateSession(ctx, request, resolved.GetWorkspace(), capabilities)
}

func (s sessions) GetSession(ctx context.Context, request *pb.GetSessionRequest) (*pb.GetSessionResponse, error) {
	session, err := s.store.Session(ctx, request.GetAppSessionId())
	return &pb.GetSessionResponse{Session: session}, err
}

func (s sessions) ListSessions(ctx context.Context, request *pb.ListSessionsRequest) (*pb.ListSessionsResponse, error) {
	return s.store.ListSessions(ctx, request)
}

func (s sessions) UpdateSession(ctx context.Context, request *pb.UpdateSessionRequest) (*pb.UpdateSessionResponse, error) {
	return s.store.UpdateSession(ctx, request)
}

func (s sessions) DeleteSession(ctx context.Context, request *pb.DeleteSessionRequest) (*pb.DeleteSessionResponse, error) {
	deleted, err := s.store.DeleteSession(ctx, request)
	if err != nil {
		return nil, err
	}
	awaitStored(ctx, s.store, request.GetAppSessionId(), func() (bool, error) {
		unconfirmed, err := s.store.DeletedSessions(ctx)
		return !slices.Contains(unconfirmed, request.GetAppSessionId()), err
	})
	return deleted, nil
}
