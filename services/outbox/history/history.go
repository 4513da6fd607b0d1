// Package history brings into timelines what was said in the agents' own terminals, and
// lends conversations to those.
package history

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/keyed"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
	"github.com/homebase/homebase/services/outbox/turn"
)

// firstRowTimeout is the longest that an agent takes to record the start of a turn. It
// bounds a run that a crash left open, while the user may have gone on in a terminal.
const firstRowTimeout = 2 * time.Minute

// An Importer copies conversations from agentbridge to the database.
type Importer struct {
	DB      *store.DB
	History pb.HistoryServiceClient

	// A run waits for its conversation's lock before it starts, so a reading never
	// meets a message that it was not told is our own.
	locks keyed.Mutex[string] // by conversation
}

// Import returns the session of a conversation, up to date.
func (i *Importer) Import(ctx context.Context, account *pb.Profile, conversation string, workspace *pb.Workspace) (sessionID string, err error) {
	defer i.locks.Lock(conversation)()
	request := &pb.ReadConversationRequest{Target: profile.Target(account, workspace), ThreadId: conversation}
	sessionID, err = session.OfConversation(ctx, i.DB, account, conversation)
	if err != nil {
		return "", err
	}
	if sessionID != "" {
		return sessionID, i.sync(ctx, sessionID, request)
	}
	err = i.read(ctx, request, func(tx *store.Tx, batch *pb.ReadConversationResponse) (err error) {
		if sessionID == "" {
			sessionID, err = adopt(tx, account, conversation, batch.GetConversation().GetTitle(), workspace)
			if err != nil {
				return err
			}
		}
		return AddSaved(tx, sessionID, conversation, batch.GetRows())
	})
	return sessionID, err
}

// adopt makes the session of a conversation that has none.
func adopt(tx *store.Tx, account *pb.Profile, conversation, title string, workspace *pb.Workspace) (sessionID string, _ error) {
	r, err := session.New(tx, &pb.CreateSessionRequest{
		Agent: account.GetAgent(), Profile: cmp.Or(account.GetName(), profile.Default), Title: session.Title(title),
	}, workspace)
	if err != nil {
		return "", err
	}
	r.HasHistory, r.NeedsSync = true, true
	if err := session.Insert(tx, r); err != nil {
		return "", err
	}
	return r.GetId(), session.Bind(tx, r.GetId(), conversation)
}

// AddSaved stores those of a conversation's rows that are new or have changed, with their
// turns and the outcome of the last.
func AddSaved(tx *store.Tx, sessionID, conversation string, saved []*pb.SavedRow) error {
	for _, each := range saved {
		if end := each.GetRow().GetRunEnd(); end != nil {
			end.Continuable = true // An agent saves only the ends of runs that it did not finish.
		}
	}
	rows, err := timeline.PutSaved(tx, sessionID, saved)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if subagent := row.GetSubagent(); subagent != nil { // Its outputs are read by its own id.
			if err := session.Claim(tx, sessionID, subagent.GetThreadId(), conversation); err != nil {
				return err
			}
		}
	}
	if err := markLateRows(tx, sessionID, saved); err != nil {
		return err
	}
	if err := turn.AddSaved(tx, sessionID, rows); err != nil {
		return err
	}
	return followOutcome(tx, sessionID, rows)
}

// Sync adds what a session's conversation has gained elsewhere. One that the agent
// has deleted has gained nothing.
func (i *Importer) Sync(ctx context.Context, sessionID string, workspace *pb.Workspace) error {
	r, err := store.Query(ctx, i.DB, sessionID, session.Get)
	if err != nil || r.GetAgentThreadId() == "" {
		return err
	}
	target, err := profile.FindTarget(ctx, i.DB, r.GetAgent(), r.GetProfile(), workspace)
	if err != nil {
		return err
	}
	defer i.locks.Lock(r.GetAgentThreadId())()
	return i.sync(ctx, sessionID, &pb.ReadConversationRequest{Target: target, ThreadId: r.GetAgentThreadId()})
}

// sync does nothing during a run. Otherwise the next run waits for a sync of its own, and
// so for this one.
func (i *Importer) sync(ctx context.Context, sessionID string, request *pb.ReadConversationRequest) error {
	var active *pb.Run
	var own turn.OwnWork
	err := i.DB.Write(ctx, func(tx *store.Tx) (err error) {
		active, err = session.ActiveRun(tx, sessionID)
		if err != nil || active != nil {
			return err
		}
		if own, err = turn.OwnWorkOf(tx, sessionID); err != nil {
			return err
		}
		return requireSync(tx, sessionID)
	})
	if err != nil || active != nil {
		return err
	}
	request.OwnMessageIds = own.MessageIDs
	isOwn := startedDuring(own.Unsigned)
	err = i.read(ctx, request, func(tx *store.Tx, batch *pb.ReadConversationResponse) error {
		return AddSaved(tx, sessionID, request.GetThreadId(), slices.DeleteFunc(batch.GetRows(), isOwn))
	})
	if fault.Has(err, reason.ConversationNotFound) {
		return nil
	}
	return err
}

// startedDuring returns a test for the rows of turns that began during some runs. It
// must be given a conversation's rows in order.
func startedDuring(runs []turn.Period) func(*pb.SavedRow) bool {
	verdicts := map[string]bool{}
	return func(saved *pb.SavedRow) bool {
		runID, at := saved.GetRow().GetRunId(), saved.GetRow().GetCreatedAt().AsTime()
		if _, known := verdicts[runID]; !known {
			verdicts[runID] = slices.ContainsFunc(runs, func(run turn.Period) bool {
				delay := at.Sub(run.From.AsTime().Truncate(time.Millisecond))
				return delay >= 0 && delay < firstRowTimeout && at.Before(run.To.AsTime())
			})
		}
		return verdicts[runID]
	}
}

// read stores each batch of a conversation in a transaction of its own.
func (i *Importer) read(ctx context.Context, request *pb.ReadConversationRequest, use func(*store.Tx, *pb.ReadConversationResponse) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := i.History.ReadConversation(ctx, request)
	if err != nil {
		return err
	}
	for {
		batch, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := i.DB.Write(ctx, func(tx *store.Tx) error { return use(tx, batch) }); err != nil {
			return err
		}
	}
}
