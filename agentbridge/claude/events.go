package claude

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/homebase/homebase/agentbridge/agent"
)

// ignored lists the types and system subtypes that we know and have no use for.
var ignored = []string{
	"active_goal", "auth_status", "keep_alive", "prompt_suggestion", "tool_progress", "tool_use_summary",

	"commands_changed", "control_request_progress", "elicitation_complete", "files_persisted", "hook_progress",
	"hook_response", "hook_started", "memory_recall", "notification", "permission_denied", "plugin_install",
	"session_state_changed", "status", "task_progress", "task_updated", "thinking_tokens", "worker_shutting_down",
}

// handle needs c.mu held, as does all that it calls.
func (c *conversation) handle(raw []byte) {
	l := new(line)
	if !agent.Decode(raw, l) {
		return // A shell's start-up file or a wrapper printed it.
	}
	if next := c.next; next != nil && c.current == nil && slices.Contains(l.UserMessageUUIDs, next.spec.GetMessageId()) {
		c.begin()
	}
	switch l.Type {
	case "control_response":
		var err error
		if l.Response.Subtype == "error" {
			err = agent.Refused(title, l.Response.Error)
		}
		c.process.Reply(l.Response.RequestID, l.Response.Response, err)
	case "control_request":
		c.withdraw(l.RequestID) // A repeat takes the first one's place, which nothing could end otherwise.
		c.serve(l, raw)
	case "control_cancel_request":
		c.withdraw(l.RequestID)
	case "command_lifecycle":
		c.lifecycle(l)
	case "stream_event":
		if t := c.turnOf(l); t != nil {
			t.stream(l)
		}
	case "assistant":
		if t := c.turnOf(l); t != nil {
			t.countContext(l)
			c.assistant(t, l)
		} else {
			c.subagentSays(l)
		}
	case "user":
		c.toolResults(l)
	case "result":
		// A resumed process may give a result before any turn.
		if t := c.current; t != nil {
			if l.Turns > 0 || l.LocalCommand != nil {
				t.delivered()
			}
			t.countTokens(l, &c.tokens)
			c.takeResult(t, t.outcome(l, c.limit))
		}
	case "rate_limit_event":
		c.noteLimits(l.RateLimit)
	case "system":
		c.system(l, raw)
	default:
		c.unknown(l.Type, raw)
	}
}

func (c *conversation) withdraw(requestID string) {
	if withdraw := c.requests[requestID]; withdraw != nil {
		withdraw()
		delete(c.requests, requestID)
	}
}

// begin makes the next turn the current one.
func (c *conversation) begin() {
	if c.current != nil {
		c.end(c.current, nil)
	}
	if c.latest != nil {
		c.next.run.After(c.latest.run)
	}
	c.current = c.next
	c.latest = c.next
	c.next = nil
}

func (c *conversation) lifecycle(l *line) {
	if t := c.current; t != nil && t.waitingSteers[l.CommandUUID] != "" {
		c.steerChanged(t, l)
		return
	}
	t := c.next
	if t == nil || t.spec.GetMessageId() != l.CommandUUID {
		t = c.current
	}
	if t == nil || t.spec.GetMessageId() != l.CommandUUID || t.prolonged {
		return
	}
	switch l.State {
	case "started":
		if t == c.next {
			c.begin()
		}
	case "completed":
		// With no result: Claude has answered this message before.
		c.end(t, nil)
	case "cancelled":
		c.end(t, agent.Refused(title, "it dropped the message."))
	}
}

// ensureTurn opens a run if Claude is at work with none of ours.
func (c *conversation) ensureTurn() {
	if c.current == nil && c.latest != nil {
		t := newTurn(nil, nil)
		t.run = c.latest.run.Follow(func(ctx context.Context) error { return c.await(ctx, t) })
		c.current, c.latest = t, t
	}
}

// turnOf returns the turn that the model's output belongs to, or nil for a
// subagent's.
func (c *conversation) turnOf(l *line) *turn {
	if l.ParentToolUseID != "" {
		return nil
	}
	c.ensureTurn()
	if c.current != nil {
		c.current.delivered()
	}
	return c.current
}

// assistant returns the message's last text.
func (c *conversation) assistant(t *turn, l *line) (said string) {
	t.terminalOnly = l.LocalCommandOutcome.Kind == "unavailable_headless"
	if t.terminalOnly || l.Error != "" {
		t.apiError = l.Error // The run's end says why.
		return ""
	}
	for i, raw := range l.Message.Content {
		var b block
		agent.Decode(raw, &b)
		key := fmt.Sprint(l.UUID, "/", i)
		switch b.Type {
		case "text":
			t.finishText(key, b.Text, agent.MessageRow, l.Aborted)
			said = b.Text
		case "thinking":
			t.finishText(key, b.Thinking, agent.ReasoningRow, l.Aborted)
		case "tool_use":
			c.openCall(t.run, b)
		case "redacted_thinking":
		default:
			t.run.Unknown(b.Type, raw)
		}
	}
	return said
}

func (c *conversation) system(l *line, raw []byte) {
	switch l.Subtype {
	case "api_retry":
		if t := c.current; t != nil {
			t.delivered()
			t.retry(l)
		}
	case "init":
		// It opens every turn. One of ours has been announced by now.
		if c.next == nil {
			c.ensureTurn()
		}
	case "background_tasks_changed":
		c.tasks = nil
		for _, task := range l.Tasks {
			if !task.Ambient {
				c.tasks = append(c.tasks, task.ID)
				c.hadTasks = true
			}
		}
		c.retireIfIdle()
	case "task_started", "task_notification":
		c.taskChanged(l)
	case "compact_boundary":
		if t := c.current; t != nil {
			t.delivered()
			t.run.SetContext(l.Compaction.TokensAfter, 0)
		}
		c.notice(agent.Compacted)
	case "session_writes_lost":
		// Its other file, of caches and counters, holds nothing of the conversation.
		c.unsaved = slices.Contains(l.Lost, "transcript")
	case "informational", "local_command_output", "model_fallback", "model_refusal_fallback", "model_refusal_no_fallback":
		c.notice(l.Content)
	default:
		c.unknown(l.Subtype, raw)
	}
}

// nearestRun is where something goes that belongs to no turn in particular.
func (c *conversation) nearestRun() *agent.Run {
	if t := cmp.Or(c.current, c.latest, c.next); t != nil {
		return t.run
	}
	return nil
}

func (c *conversation) notice(text string) {
	if run := c.nearestRun(); run != nil && text != "" {
		run.Notice(text)
	}
}

func (c *conversation) unknown(name string, raw []byte) {
	if run := c.nearestRun(); run != nil && !slices.Contains(ignored, name) {
		run.Unknown(name, raw)
	}
}
