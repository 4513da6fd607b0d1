package outbox

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/worktrees"
)

func (s *service) ScanWorktrees(ctx context.Context, request *pb.ScanWorktreesRequest) (*pb.ScanWorktreesResponse, error) {
	workspace, err := s.worktrees.Resolve(ctx, request.GetProjectDirectory(), "")
	if err != nil {
		return nil, err
	}
	return new(pb.ScanWorktreesResponse), s.worktrees.Scan(ctx, workspace.GetProjectId())
}

// MoveProject needs no record of its own. Once files knows of the move, any scan brings
// the sessions along, and one runs at each start.
func (s *service) MoveProject(ctx context.Context, request *pb.MoveProjectRequest) (*pb.MoveProjectResponse, error) {
	ctx = context.WithoutCancel(ctx)
	moved, err := s.worktrees.Projects.RelocateProject(ctx, &pb.RelocateProjectRequest{
		OldDirectory: request.GetOldDirectory(), NewDirectory: request.GetNewDirectory(),
		// Only someone at the computer may let a folder run commands.
		KeepTrust: rpc.Device(ctx) == "",
	})
	if err != nil {
		return nil, err
	}
	return &pb.MoveProjectResponse{Project: moved.GetProject()}, s.worktrees.Scan(ctx, "")
}

// RemoveProject archives first, so that a crash leaves no listed session without a project.
func (s *service) RemoveProject(ctx context.Context, request *pb.RemoveProjectRequest) (*pb.RemoveProjectResponse, error) {
	ctx = context.WithoutCancel(ctx)
	found, err := s.worktrees.Projects.FindProject(ctx, &pb.FindProjectRequest{Directory: request.GetDirectory()})
	if err != nil {
		return nil, err
	}
	if err := s.db.Write(ctx, func(tx *store.Tx) error { return worktrees.ArchiveProject(tx, found.GetProjectId()) }); err != nil {
		return nil, err
	}
	_, err = s.worktrees.Projects.ForgetProject(ctx, &pb.ForgetProjectRequest{ProjectId: found.GetProjectId()})
	return new(pb.RemoveProjectResponse), err
}
