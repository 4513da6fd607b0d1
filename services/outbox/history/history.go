// Package history brings into timelines what was said in the agents' own terminals.
package history

import (
	"context"
	"errors"
	"io"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/store"
)

// An Importer copies conversations from agentbridge to a store.
type Importer struct {
	Store   *store.Store
	History pb.HistoryServiceClient

	// A run waits for its session's lock before it starts, so a reading never meets
	// a message that it was not told is our own.
	locks sync.Map // *sync.Mutex, by session
}

// Import returns the session of a conversation, up to date.
func (i *Importer) Import(ctx context.Context, profile *pb.Profile, conversation string, setting store.Setting) (sessionID string, err error) {
	seat := store.Seat(profile, setting.Workspace)
	if sessionID, err = i.Store.SessionOf(ctx, profile, conversation); err != nil {
		return "", err
	} else if sessionID != "" {
		return sessionID, i.sync(ctx, sessionID, seat, conversation)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := i.History.ReadConversation(ctx, &pb.ReadConversationRequest{Seat: seat, ThreadId: conversation})
	if err != nil {
		return "", err
	}
	first, err := stream.Recv()
	if err != nil {
		return "", err
	}
	if sessionID, err = i.Store.Adopt(ctx, profile, conversation, first.GetConversation().GetTitle(), setting); err != nil {
		return "", err
	}
	defer i.lock(sessionID)()
	if err := i.Store.AddSaved(ctx, sessionID, conversation, first.GetRows()); err != nil {
		return "", err
	}
	return sessionID, i.copy(ctx, stream, sessionID, conversation)
}

// Sync adds what a session's conversation has gained elsewhere. One that the agent
// has deleted has gained nothing.
func (i *Importer) Sync(ctx context.Context, sessionID string, workspace *pb.Workspace) error {
	session, err := i.Store.Session(ctx, sessionID)
	if err != nil || session.GetAgentThreadId() == "" {
		return err
	}
	profile, err := i.Store.Profile(ctx, session.GetAgent(), session.GetProfile())
	if err != nil {
		return err
	}
	return i.sync(ctx, sessionID, store.Seat(profile, workspace), session.GetAgentThreadId())
}

func (i *Importer) sync(ctx context.Context, sessionID string, seat *pb.Seat, conversation string) error {
	defer i.lock(sessionID)()
	own, idle, err := i.Store.BeginSync(ctx, sessionID)
	if err != nil || !idle {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := i.History.ReadConversation(ctx, &pb.ReadConversationRequest{Seat: seat, ThreadId: conversation, OwnMessageIds: own})
	if err != nil {
		return err
	}
	if err := i.copy(ctx, stream, sessionID, conversation); err != nil && fault.From(err).Reason != "CONVERSATION_NOT_FOUND" {
		return err
	}
	return nil
}

func (i *Importer) copy(ctx context.Context, stream pb.HistoryService_ReadConversationClient, sessionID, conversation string) error {
	for {
		batch, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := i.Store.AddSaved(ctx, sessionID, conversation, batch.GetRows()); err != nil {
			return err
		}
	}
}

func (i *Importer) lock(sessionID string) (unlock func()) {
	lock, _ := i.locks.LoadOrStore(sessionID, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	return lock.(*sync.Mutex).Unlock
}
