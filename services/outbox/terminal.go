package outbox

import (
	"context"
	"errors"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

func (s *service) ListImportable(ctx context.Context, request *pb.ListImportableRequest) (*pb.ListImportableResponse, error) {
	workspace, err := s.worktrees.Resolve(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	return s.importer.List(ctx, workspace)
}

func (s *service) ImportSession(ctx context.Context, request *pb.ImportSessionRequest) (*pb.ImportSessionResponse, error) {
	workspace, err := s.worktrees.Resolve(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	account, err := store.Read(ctx, s.db, func(tx *store.Tx) (*pb.Profile, error) {
		return profile.Find(tx, request.GetAgent(), request.GetProfile())
	})
	if err != nil {
		return nil, err
	}
	id, err := s.importer.Import(ctx, account, request.GetThreadId(), workspace)
	if err != nil {
		return nil, err
	}
	imported, err := store.Query(ctx, s.db, id, session.View)
	return &pb.ImportSessionResponse{Session: imported}, err
}

// HandOver holds the queue before the agent lets go, so that no run starts between.
func (s *service) HandOver(ctx context.Context, request *pb.HandOverRequest) (*pb.HandOverResponse, error) {
	var before *pb.Session
	err := s.db.Write(ctx, func(tx *store.Tx) (err error) {
		before, err = history.HandOver(tx, request.GetAppSessionId())
		return err
	})
	if err != nil {
		return nil, err
	}
	launch, err := s.release(ctx, before)
	if err != nil {
		undo := func(tx *store.Tx) error { return queue.SetHold(tx, before.GetId(), queue.HoldOf(before)) }
		return nil, errors.Join(err, s.db.Write(context.WithoutCancel(ctx), undo))
	}
	return &pb.HandOverResponse{Launch: launch}, nil
}

func (s *service) release(ctx context.Context, idle *pb.Session) (*pb.Launch, error) {
	target, err := s.target(ctx, idle)
	if err != nil {
		return nil, err
	}
	released, err := s.bridge.ReleaseConversation(ctx, &pb.ReleaseConversationRequest{SessionId: idle.GetId(), Target: target, AgentThreadId: idle.GetAgentThreadId()})
	return released.GetLaunch(), err
}

// TakeBack ends the hand-over even if the history cannot be read now, since the next
// run tries again.
func (s *service) TakeBack(ctx context.Context, request *pb.TakeBackRequest) (*pb.TakeBackResponse, error) {
	id := request.GetAppSessionId()
	lent, err := store.Query(ctx, s.db, id, session.Get)
	if err != nil {
		return nil, err
	}
	workspace, err := s.worktrees.Resolve(ctx, lent.GetProjectDirectory(), "")
	if err == nil {
		err = s.importer.Sync(ctx, id, workspace)
	}
	err = errors.Join(err, s.db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { return history.TakeBack(tx, id) }))
	if err != nil {
		return nil, err
	}
	back, err := store.Query(ctx, s.db, id, session.View)
	return &pb.TakeBackResponse{Session: back}, err
}
