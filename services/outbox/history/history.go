// Package history brings into timelines what was said in the agents' own terminals.
package history

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/keyed"
	"github.com/homebase/homebase/services/outbox/store"
)

// firstRowTimeout is the longest that an agent takes to record the start of a turn. It
// bounds a run that a crash left open, while the user may have gone on in a terminal.
const firstRowTimeout = 2 * time.Minute

// An Importer copies conversations from agentbridge to a store.
type Importer struct {
	Store   *store.Store
	History pb.HistoryServiceClient

	// A run waits for its conversation's lock before it starts, so a reading never
	// meets a message that it was not told is our own.
	locks keyed.Mutex[string] // by conversation
}

// Import returns the session of a conversation, up to date.
func (i *Importer) Import(ctx context.Context, profile *pb.Profile, conversation string, setting store.Setting) (sessionID string, err error) {
	defer i.locks.Lock(conversation)()
	request := &pb.ReadConversationRequest{Target: store.Target(profile, setting.Workspace), ThreadId: conversation}
	if sessionID, err = i.Store.SessionOf(ctx, profile, conversation); err != nil {
		return "", err
	} else if sessionID != "" {
		return sessionID, i.sync(ctx, sessionID, request)
	}
	err = i.read(ctx, request, func(batch *pb.ReadConversationResponse) (err error) {
		if sessionID == "" {
			if sessionID, err = i.Store.Adopt(ctx, profile, conversation, batch.GetConversation().GetTitle(), setting); err != nil {
				return err
			}
		}
		return i.Store.AddSaved(ctx, sessionID, conversation, batch.GetRows())
	})
	return sessionID, err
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
	defer i.locks.Lock(session.GetAgentThreadId())()
	return i.sync(ctx, sessionID, &pb.ReadConversationRequest{Target: store.Target(profile, workspace), ThreadId: session.GetAgentThreadId()})
}

func (i *Importer) sync(ctx context.Context, sessionID string, request *pb.ReadConversationRequest) error {
	own, err := i.Store.BeginSync(ctx, sessionID)
	if err != nil || own == nil {
		return err
	}
	request.OwnMessageIds = own.MessageIDs
	isOwn := startedDuring(own.Unsigned)
	err = i.read(ctx, request, func(batch *pb.ReadConversationResponse) error {
		return i.Store.AddSaved(ctx, sessionID, request.GetThreadId(), slices.DeleteFunc(batch.GetRows(), isOwn))
	})
	if fault.Has(err, reason.ConversationNotFound) {
		return nil
	}
	return err
}

// startedDuring returns a test for the rows of turns that began during some runs. It
// must be given a conversation's rows in order.
func startedDuring(runs []store.Period) func(*pb.SavedRow) bool {
	verdicts := map[string]bool{}
	return func(saved *pb.SavedRow) bool {
		turn, at := saved.GetRow().GetRunId(), saved.GetRow().GetCreatedAt().AsTime()
		if _, known := verdicts[turn]; !known {
			verdicts[turn] = slices.ContainsFunc(runs, func(run store.Period) bool {
				delay := at.Sub(run.From.AsTime().Truncate(time.Millisecond))
				return delay >= 0 && delay < firstRowTimeout && at.Before(run.To.AsTime())
			})
		}
		return verdicts[turn]
	}
}

func (i *Importer) read(ctx context.Context, request *pb.ReadConversationRequest, use func(*pb.ReadConversationResponse) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := i.History.ReadConversation(ctx, request)
	for err == nil {
		var batch *pb.ReadConversationResponse
		if batch, err = stream.Recv(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = use(batch)
		}
	}
	return err
}
