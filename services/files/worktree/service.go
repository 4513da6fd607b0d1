// Package worktree lists a project's worktrees and creates new ones. It never
// removes one.
package worktree

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/keyed"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/files/project"
	"github.com/homebase/homebase/services/files/setup"
)

// A Service implements WorktreeService. The proto documents its methods.
type Service struct {
	DB       *sqlite.DB
	Projects *project.Registry
	Setups   *setup.Runner

	// creating keeps a project's creations apart, so that each plan stays true.
	creating keyed.Mutex[string]
}

// ListWorktrees returns a project's worktrees and their set-ups.
func (s *Service) ListWorktrees(ctx context.Context, request *pb.ListWorktreesRequest) (*pb.ListWorktreesResponse, error) {
	found, _, err := s.Projects.Locate(ctx, request.GetProjectDirectory())
	if err != nil {
		return nil, err
	}
	setups, err := s.Setups.Of(ctx, found.GetWorktrees())
	return &pb.ListWorktreesResponse{Worktrees: found.GetWorktrees(), Setups: setups}, err
}

// WatchSetup streams a set-up's output and its end.
func (s *Service) WatchSetup(request *pb.WatchSetupRequest, stream pb.WorktreeService_WatchSetupServer) error {
	return s.Setups.Watch(stream.Context(), request.GetSetupId(), request.GetOffset(), stream.Send)
}

// StopSetup ends a set-up.
func (s *Service) StopSetup(ctx context.Context, request *pb.StopSetupRequest) (*pb.StopSetupResponse, error) {
	ended, err := s.Setups.Stop(ctx, request.GetSetupId())
	return &pb.StopSetupResponse{Setup: ended}, err
}
