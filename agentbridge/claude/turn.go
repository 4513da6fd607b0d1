package claude

import (
	"cmp"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A turn is Claude's side of one run. Its conversation's lock guards it.
type turn struct {
	spec     *pb.RunSpec // nil if Claude began it
	run      *agent.Run
	clientID string // what Claude knows its message by

	sent, stopping bool
	ended          chan struct{}
	err            error // its outcome, once it has ended

	// Steers wait in Claude's queue, and are then started on.
	waitingSteers map[string]*pb.RunSpec // by client id
	startedSteers []*pb.RunSpec
	// answered is set between a result and the steer that follows it, and prolonged
	// from then on.
	answered, prolonged bool

	draft string // the key of the row that is streaming
	// These are from the latest response, to make sense of the result.
	model, apiError string
	terminalOnly    bool
	hookErr         error // set if a hook has ended its message, until the result
}

func newTurn(spec *pb.RunSpec, run *agent.Run) *turn {
	return &turn{spec: spec, run: run, clientID: clientID(spec), ended: make(chan struct{}), waitingSteers: map[string]*pb.RunSpec{}}
}

func (t *turn) stream(l *line) {
	if l.AbandonedBlocks != nil || l.Event.Type == "message_start" {
		t.dropDraft()
	}
	text, row := l.Event.Delta.Text, agent.MessageRow
	// Only the whole block says whether it is narration, and an update is a line or two.
	if l.Event.Delta.Thinking != "" && l.ThinkingDisplay != updatesDisplay {
		text, row = l.Event.Delta.Thinking, agent.ReasoningRow
	}
	switch {
	case text == "":
	case t.draft == "":
		t.draft = l.UUID
		t.run.Put(t.draft, agent.Open, row(text))
	default:
		t.run.Append(t.draft, text)
	}
}

// dropDraft removes text that Claude is about to ask the model for again.
func (t *turn) dropDraft() {
	if t.draft != "" {
		t.run.Remove(t.draft)
		t.draft = ""
	}
}

// finishText replaces the draft, if there is one, with the whole block. It returns the
// row's key, or "" if there is nothing to show.
func (t *turn) finishText(key, text string, row func(string) *pb.Row, aborted bool) string {
	if text == "" {
		return ""
	}
	state := agent.Completed
	if aborted {
		state = agent.Interrupted
	}
	key = cmp.Or(t.draft, key)
	t.run.Put(key, state, row(text))
	t.draft = ""
	return key
}

// outcome reads a result. Its subtype says "success" even after an API error.
func (t *turn) outcome(l *line, limit rateLimit) error {
	message := cmp.Or(l.Result, strings.Join(l.Errors, " "), l.Subtype)
	switch {
	case t.hookErr != nil && l.Turns == 0:
		return t.hookErr
	case t.prolonged && l.Turns == 0 && !l.IsError:
		return t.err // A hook has ended the steer, which leaves the run as it was.
	case t.terminalOnly:
		command, _, _ := api.SlashCommand(t.spec.GetText())
		return agent.TerminalOnly(title, command)
	case !l.IsError && t.spec != nil && !t.run.Progress().Delivered:
		return agent.Refused(title, strings.TrimSpace("it ended the turn without asking the model. "+l.Result))
	case !l.IsError:
		return nil
	case t.apiError == "authentication_failed":
		return errSignedOut
	case t.apiError == "rate_limit":
		return limit.failure(message)
	case t.apiError == "billing_error":
		return &agent.UsageLimitError{Message: message}
	default:
		return agent.ModelError(message)
	}
}

// failure tells a limit of the plan from a plain 429, for which Claude reports
// "rejected" too, but names no window and no reset.
func (r rateLimit) failure(message string) error {
	if r.Status == "rejected" && (r.RateLimitType != "" || r.ResetsAt != 0) {
		return &agent.UsageLimitError{Message: message, ResetsAt: r.ResetsAt}
	}
	return agent.RateLimited(message)
}
