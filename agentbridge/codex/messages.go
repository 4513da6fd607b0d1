package codex

import (
	"context"
	"errors"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

var errHalfRecorded = errors.New("the last turn may hold the message, and dropping it would end background work")

// HasMessage implements agent.MessageFinder.
func (a *Adapter) HasMessage(ctx context.Context, spec *pb.RunSpec) (found bool, err error) {
	err = a.servers.use(ctx, spec.GetTarget(), func(s *server) error {
		own, err := s.readRunConfig(ctx, spec)
		if err != nil {
			return err
		}
		// Only a resumed thread lists all its items. A steer's own settings may be newer
		// than its run's, and reloading for them would end the thread's commands.
		t := newTurn(spec, nil)
		if !spec.GetSteer() || !s.has(spec.GetAgentThreadId()) {
			defer s.endTurn(t, nil)
			err = s.resume(ctx, t, chooseSettings(t, own, findSecrets(s.dir, spec), s.process.Mark()))
		}
		if hasNoHistory(err, spec) {
			return nil
		}
		if err != nil {
			return err
		}
		turnID, err := s.turnOf(ctx, spec.GetAgentThreadId(), spec.GetMessageId())
		found = turnID != ""
		if found || err != nil || spec.GetSteer() {
			return err
		}
		return s.dropHalfRecorded(ctx, t.thread)
	})
	return found, err
}

// turnOf returns the turn that holds a message of ours, or "".
func (s *server) turnOf(ctx context.Context, threadID, messageID string) (string, error) {
	for entry, err := range pages(ctx, s, itemsList, func(cursor string) historyParams {
		return historyParams{ThreadID: threadID, SortDirection: "desc", Cursor: cursor}
	}) {
		if err != nil || entry.Item.ClientID == messageID {
			return entry.TurnID, err
		}
	}
	return "", nil
}

// dropHalfRecorded makes it true that a message is absent. A turn that is cut short at
// its very start lists no items, and yet may have left its message where the model sees it.
func (s *server) dropHalfRecorded(ctx context.Context, th *thread) error {
	turns, err := turnsList.call(ctx, s, historyParams{ThreadID: th.id, SortDirection: "desc", ItemsView: "full", Limit: 1})
	if err != nil || len(turns.Data) == 0 || turns.Data[0].Status != "interrupted" || len(turns.Data[0].Items) > 0 {
		return err
	}
	s.mu.Lock()
	working := th.worksInBackground()
	s.mu.Unlock()
	if working {
		return errHalfRecorded // The user decides.
	}
	return s.dropTurns(ctx, th, turns.Data[0].ID)
}

// dropTurns takes a turn and all after it out of the history, and ends the thread's
// background work. Codex's reload would kill the commands, but leave the subagents.
func (s *server) dropTurns(ctx context.Context, th *thread, firstID string) error {
	if err := s.stopSubagents(ctx, th, nil); err != nil {
		return err
	}
	// A stop must not leave it open whether this happened.
	ctx, cancel := s.withStopTimeout(ctx)
	defer cancel()
	s.killThreadCommands(ctx, th)
	return threadRevert.do(ctx, s, threadRevertParams{th.id, firstID})
}

// revert takes the message that a turn replaces out of the history. If it is not
// there, that was done before a crash, or the history is gone.
func (s *server) revert(ctx context.Context, t *turn) error {
	replaced := t.spec.GetReplaceMessageId()
	if replaced == "" {
		return nil
	}
	if t.thread.id == t.spec.GetAgentThreadId() {
		turnID, err := s.turnOf(ctx, t.thread.id, replaced)
		if turnID != "" {
			err = s.dropTurns(ctx, t.thread, turnID)
		}
		if err != nil {
			return err
		}
	}
	t.run.Reverted(replaced)
	return nil
}
