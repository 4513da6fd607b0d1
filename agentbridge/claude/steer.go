package claude

import (
	"errors"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// clientID returns the id that Claude knows a message by. A process ignores an id that
// it has seen, and a steer that it drops is sent again as a message.
func clientID(spec *pb.RunSpec) string {
	if spec.GetSteer() {
		return agent.SteerID(spec.GetMessageId())
	}
	return spec.GetMessageId()
}

// steer offers a message to a turn. Claude folds it in after the tool call in
// progress. If none comes, it answers the message next, which is then part of the
// same run.
func (c *conversation) steer(t *turn, spec *pb.RunSpec) {
	message, err := newUserMessage(spec)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil || c.current != t {
		t.run.Dropped(spec.GetMessageId())
		return
	}
	t.waitingSteers[clientID(spec)] = spec
	c.spentIDs[clientID(spec)] = true
	c.process.Send(message)
}

// The methods below need c.mu held.

func (c *conversation) steerChanged(t *turn, l *line) {
	if l.State == "queued" {
		return
	}
	if l.State == "started" {
		t.startedSteers = append(t.startedSteers, t.waitingSteers[l.CommandUUID])
		t.answered = false
	}
	delete(t.waitingSteers, l.CommandUUID)
	if t.answered && len(t.waitingSteers) == 0 {
		c.end(t, t.err)
	}
}

// takeResult ends a turn at its result, unless Claude has a steer still to answer.
func (c *conversation) takeResult(t *turn, err error) {
	if len(t.waitingSteers) == 0 || t.stopping {
		c.end(t, err)
		return
	}
	t.answered, t.prolonged = true, true
	t.hookErr = nil
	isNew := !errors.Is(err, t.err)
	t.err = err
	if err != nil && isNew {
		t.run.Notice(fault.From(err).Message)
	}
}

// delivered is called once Claude has asked the model, before which it flushes
// every message that it has started on.
func (t *turn) delivered() {
	t.run.Delivered()
	for _, steer := range t.startedSteers {
		t.run.Joined(steer.GetMessageId())
	}
	t.startedSteers = nil
}
