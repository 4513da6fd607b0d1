package codex

import (
	"context"
	"errors"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

var errHalfRecorded = errors.New("the last turn may hold the message, and dropping it would end background work")

// HasMessage implements agent.Adapter.
func (a *Adapter) HasMessage(ctx context.Context, spec *pb.RunSpec) (found bool, err error) {
	err = a.servers.use(ctx, spec.GetTarget(), func(s *server) error {
		config, err := s.readConfig(ctx, spec.GetTarget().GetWorkspace())
		if err != nil {
			return err
		}
		// Only a resumed thread lists all its items. A steer's own settings may be newer
		// than its run's, and reloading for them would end the thread's commands.
		t := newTurn(spec, nil)
		if !spec.GetSteer() || !s.has(spec.GetAgentThreadId()) {
			defer s.finish(t, nil)
			if err := s.resume(ctx, t, threadSettings(spec, config, findSecrets(a.dir, spec), s.process.Mark())); err != nil {
				return err
			}
		}
		turnID, err := s.turnOf(ctx, spec.GetAgentThreadId(), spec.GetMessageId())
		if found = turnID != ""; found || err != nil || spec.GetSteer() {
			return err
		}
		return s.dropHalfRecorded(ctx, t.thread)
	})
	// A thread that is unreadable and had no message before died with its first.
	if errors.Is(err, errNoHistory) || errors.Is(err, errUnreadable) && !spec.GetHasHistory() {
		return false, nil
	}
	return found, err
}

// turnOf returns the turn that holds a message of ours, or "".
func (s *server) turnOf(ctx context.Context, threadID, messageID string) (string, error) {
	type entry struct {
		TurnID string
		Item   item
	}
	for listed, err := range pages[entry](ctx, s, "thread/items/list", object{"threadId": threadID, "sortDirection": "desc"}) {
		if err != nil || listed.Item.ClientID == messageID {
			return listed.TurnID, err
		}
	}
	return "", nil
}

// dropHalfRecorded makes it true that a message is absent. A turn that is cut short at
// its very start lists no items, and yet may have left its message where the model sees it.
func (s *server) dropHalfRecorded(ctx context.Context, th *thread) error {
	var turns struct{ Data []savedTurn }
	err := s.call(ctx, "thread/turns/list", object{"threadId": th.id, "sortDirection": "desc", "itemsView": "full", "limit": 1}, &turns)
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
	// Not under ctx: a stop must not leave it open whether this happened.
	patient, cancel := s.process.Patience(context.WithoutCancel(ctx), agent.StopTimeout)
	defer cancel()
	s.killThreadCommands(patient, th)
	return s.call(patient, "thread/revert", object{"threadId": th.id, "beforeTurnId": firstID}, nil)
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
		if err == nil && turnID != "" {
			err = s.dropTurns(ctx, t.thread, turnID)
		}
		if err != nil {
			return err
		}
	}
	t.run.Reverted(replaced)
	return nil
}

// steer offers a message to a turn that has started. Codex takes it once the tool
// call in progress has returned, and until then an interrupt drops it.
func (s *server) steer(ctx context.Context, t *turn, message *pb.RunSpec) {
	err := s.call(ctx, "turn/steer", object{
		"threadId": t.thread.id, "expectedTurnId": t.id, "clientUserMessageId": message.GetMessageId(), "input": input(agent.Prompt(message)),
	}, nil)
	if err != nil && ctx.Err() == nil && !s.process.Exited() {
		t.run.Dropped(message.GetMessageId())
	}
}
