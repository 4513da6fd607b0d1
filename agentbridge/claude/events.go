package claude

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
)

// handle needs c.mu held, as does all that it calls.
func (c *conversation) handle(raw []byte) {
	l := new(line)
	if !agent.Decode(raw, l) {
		return // A shell's start-up file or a wrapper printed it.
	}
	if next := c.next; next != nil && c.current == nil && slices.Contains(l.UserMessageUUIDs, next.clientID) {
		c.begin()
	}
	switch l.Type {
	case "control_response":
		if l.Response.RequestID == serversRequestID {
			c.serversChecked(l.Response.Response)
			return
		}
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
			c.checkServers()
		} else {
			c.subagentSays(l)
		}
	case "user":
		c.toolResults(l) // Its other blocks are what Claude adds for the model, such as a skill's text.
	case "result":
		// A resumed process may give a result before any turn.
		if t := c.current; t != nil {
			if l.Turns > 0 || l.LocalCommand != nil && t.hookErr == nil {
				t.delivered()
			}
			t.startedSteers = nil // The model was not asked about any that are left.
			t.countTokens(l, &c.tokens)
			c.takeResult(t, t.outcome(l, c.limit))
		}
	case "rate_limit_event":
		c.noteLimits(l.RateLimit)
	case "tool_progress":
		c.toolProgress(l)
	case "auth_status":
		c.signingIn(raw)
	case "active_goal":
		if why := l.Goal.LastReason; why != "" {
			c.noticeOnce("The goal is not met yet: " + why)
		}
	case "conversation_reset":
		c.notice(title + " has cleared the conversation, and goes on without it.")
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
	clear(c.shown)
}

func (c *conversation) lifecycle(l *line) {
	if t := c.current; t != nil && t.waitingSteers[l.CommandUUID] != nil {
		c.steerChanged(t, l)
		return
	}
	t := c.next
	if t == nil || t.clientID != l.CommandUUID {
		t = c.current
	}
	if t == nil || t.clientID != l.CommandUUID || t.prolonged {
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
	c.supersede(l.Supersedes)
	t.terminalOnly = l.LocalCommandOutcome.Kind == "unavailable_headless"
	if t.terminalOnly || l.Error != "" {
		t.apiError = l.Error // The run's end says why.
		return ""
	}
	for i, raw := range l.Message.Content {
		var b block
		agent.Decode(raw, &b)
		shown := shownRow{run: t.run}
		key := fmt.Sprint(l.UUID, "/", i)
		switch b.Type {
		case "text":
			shown.key = t.finishText(key, b.Text, agent.MessageRow, l.Aborted)
			said = b.Text
		case "thinking":
			row := agent.ReasoningRow
			if slices.Contains(l.Narration, i) {
				t.dropDraft() // With summaries, it has streamed as reasoning.
				row = agent.MessageRow
			}
			shown.key = t.finishText(key, b.Thinking, row, l.Aborted)
		case "tool_use", "server_tool_use", "mcp_tool_use":
			c.openCall(t.run, b)
			if call := c.calls[b.ID]; call != nil {
				shown.key, shown.call = call.key, call
			}
		case "compaction":
			t.run.Notice(agent.Compacted)
		case "redacted_thinking": // It is encrypted.
		case "fallback": // model_refusal_fallback says the same in words.
		default:
			if call := c.calls[b.ToolUseID]; call != nil && strings.HasSuffix(b.Type, "_tool_result") {
				c.closeServerCall(call, b)
			} else {
				t.run.Unknown(b.Type, raw)
			}
		}
		c.remember(l.UUID, shown)
	}
	return said
}

func (c *conversation) system(l *line, raw []byte) {
	switch l.Subtype {
	case "api_retry":
		if t := c.current; t != nil {
			t.delivered()
			t.dropDraft()
			t.run.Retrying(l.retryNotice())
		}
	case "init":
		// It opens every turn. One of ours has been announced by now.
		if c.next == nil {
			c.ensureTurn()
		}
		c.noteExtensions(l)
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
	case "informational":
		c.inform(l)
	case "local_command_output", "model_fallback", "model_refusal_fallback", "model_refusal_no_fallback":
		c.supersede(l.Retracted)
		c.notice(l.Content)
	case "hook_response":
		c.hookEnded(l.hookRun)
	case "elicitation_complete":
		c.completeLink(raw)
	case "permission_denied":
		c.callDenied(l, raw)
	case "notification":
		c.notification(l)
	case "plugin_install":
		if l.Status == "failed" { // A plugin that installs speaks for itself.
			c.noticeOnce(fmt.Sprintf("The plugins of “%s” could not be installed: %s", l.Name, l.Error))
		}
	case "status":
		// The rest says that Claude is at work, which the open run shows.
		if l.CompactResult == "failed" {
			c.notice(strings.TrimSpace("The conversation could not be compacted. " + l.CompactError))
		}
	default:
		c.unknown(l.Subtype, raw)
	}
}
