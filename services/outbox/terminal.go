package outbox

import (
	"context"
	"errors"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/store"
)

// terminal implements TerminalService.
type terminal struct {
	sessions
	importer *history.Importer
}

func (t terminal) ListImportable(ctx context.Context, request *pb.ListImportableRequest) (*pb.ListImportableResponse, error) {
	workspace, err := t.worktrees.ResolveFolder(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	return t.importer.List(ctx, workspace)
}

func (t terminal) ImportSession(ctx context.Context, request *pb.ImportSessionRequest) (*pb.ImportSessionResponse, error) {
	setting, err := t.setting(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	profile, err := t.store.Profile(ctx, request.GetAgent(), request.GetProfile())
	if err != nil {
		return nil, err
	}
	id, err := t.importer.Import(ctx, profile, request.GetThreadId(), setting)
	if err != nil {
		return nil, err
	}
	session, err := t.store.Session(ctx, id)
	return &pb.ImportSessionResponse{Session: session}, err
}

// HandOver holds the queue before the agent lets go, so that no run starts between.
func (t terminal) HandOver(ctx context.Context, request *pb.HandOverRequest) (*pb.HandOverResponse, error) {
	id := request.GetAppSessionId()
	before, err := t.store.HandOver(ctx, id)
	if err != nil {
		return nil, err
	}
	launch, err := t.release(ctx, id)
	if err != nil {
		err = errors.Join(err, t.store.UndoHandOver(context.WithoutCancel(ctx), before))
	}
	return &pb.HandOverResponse{Launch: launch}, err
}

func (t terminal) release(ctx context.Context, sessionID string) (*pb.Launch, error) {
	session, err := t.store.Session(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	workspace, err := t.worktrees.ResolveFolder(ctx, session.GetProjectDirectory(), session.GetSubfolder())
	if err != nil {
		return nil, err
	}
	profile, err := t.store.Profile(ctx, session.GetAgent(), session.GetProfile())
	if err != nil {
		return nil, err
	}
	released, err := t.bridge.ReleaseConversation(ctx, &pb.ReleaseConversationRequest{
		SessionId: sessionID, Target: store.Target(profile, workspace), AgentThreadId: session.GetAgentThreadId(),
	})
	return released.GetLaunch(), err
}

// TakeBack ends the hand-over even if the history cannot be read now, since the next
// run tries again.
func (t terminal) TakeBack(ctx context.Context, request *pb.TakeBackRequest) (*pb.TakeBackResponse, error) {
	id := request.GetAppSessionId()
	session, err := t.store.Session(ctx, id)
	if err != nil {
		return nil, err
	}
	workspace, err := t.worktrees.Resolve(ctx, session.GetProjectDirectory())
	if err == nil {
		err = t.importer.Sync(ctx, id, workspace)
	}
	if err := errors.Join(err, t.store.TakeBack(context.WithoutCancel(ctx), id)); err != nil {
		return nil, err
	}
	session, err = t.store.Session(ctx, id)
	return &pb.TakeBackResponse{Session: session}, err
}
