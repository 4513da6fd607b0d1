package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// blockingStatus is the exit status with which a hook says no.
const blockingStatus = 2

// A hookRun is how one of the user's hooks ended.
type hookRun struct {
	HookEvent               string `json:"hook_event"`
	Outcome, Stdout, Stderr string
	ExitCode                int `json:"exit_code"`
}

// A hookAnswer is what a hook may print in place of an exit status. Claude announces its
// systemMessage itself.
type hookAnswer struct {
	Continue                     *bool
	StopReason, Decision, Reason string
	HookSpecificOutput           struct {
		PermissionDecision, PermissionDecisionReason string
		Decision                                     struct{ Behavior, Message string }
	}
}

// A promptOutcome says that a prompt has ended before the model was asked.
type promptOutcome struct {
	Reason string
	// Kept is set if the prompt stays in the conversation, for the model's next turn.
	Kept bool `json:"prompt_kept"`
}

// refusal returns what a hook has done by saying no, and its words. The verb is empty
// unless it said no.
func (h hookRun) refusal() (verb, words string) {
	var answer hookAnswer
	agent.Decode([]byte(h.Stdout), &answer)
	specific := answer.HookSpecificOutput
	switch {
	case answer.Continue != nil && !*answer.Continue:
		return "stopped the turn", answer.StopReason
	case answer.Decision == "block", specific.PermissionDecision == "deny", specific.Decision.Behavior == "deny", h.ExitCode == blockingStatus:
		words = cmp.Or(specific.PermissionDecisionReason, specific.Decision.Message, answer.Reason, h.Stderr)
	default:
		return "", ""
	}
	switch h.HookEvent {
	case "PreToolUse", "PermissionRequest":
		return "blocked a tool call", words
	case "Stop", "SubagentStop":
		return "kept the agent at work", words
	default:
		return "objected", words
	}
}

// The methods below need c.mu held.

func (c *conversation) hookEnded(h hookRun) {
	t := c.current
	switch verb, words := h.refusal(); {
	case verb == "" && h.Outcome == "error":
		c.noticeOnce(agent.HookNotice(h.HookEvent, "failed", cmp.Or(h.Stderr, h.Stdout)))
	case verb == "" && h.Outcome == "cancelled" && t != nil && !t.stopping:
		c.noticeOnce(agent.HookNotice(h.HookEvent, "did not finish in time", h.Stderr))
	case verb == "":
	case h.HookEvent == "UserPromptSubmit": // A promptOutcome follows.
	case h.HookEvent == "UserPromptExpansion" && t != nil && !t.run.Progress().Delivered:
		t.hookErr = agent.Blocked(words) // It is about a slash command, and none follows.
	case h.HookEvent == "ConfigChange" && words == "": // It is refuseNewSettings.
	default:
		c.notice(agent.HookNotice(h.HookEvent, verb, words))
	}
}

// inform takes a line for the user, which may say that a hook has ended a prompt.
func (c *conversation) inform(l *line) {
	switch t, outcome := c.current, l.PromptOutcome; {
	case t != nil && t.hookErr != nil && l.Halts: // The run's end says the same.
	// Claude has prompts of its own, such as a task's report, and those get a lower level.
	case t == nil || outcome == nil || l.Level != "warning":
		c.notice(l.Content)
	case outcome.Kept:
		t.promptKept(outcome.Reason)
	case !t.run.Progress().Delivered:
		t.hookErr = agent.Blocked(outcome.Reason)
	default:
		t.steerBlocked(l.Content, outcome.Reason)
	}
}

// promptKept is for a message that has arrived, though the model will not answer it.
func (t *turn) promptKept(words string) {
	why := agent.HookNotice("UserPromptSubmit", "stopped the turn, and left the message for the model to read with the next", words)
	if t.run.Progress().Delivered {
		t.delivered()
		t.run.Notice(why)
		return
	}
	t.delivered()
	t.hookErr = fault.RunFailed.Because(reason.PromptBlocked, "%s", why)
}

// steerBlocked finds the steer that a hook has blocked. Claude gives no id, but ends its
// report with the prompt.
func (t *turn) steerBlocked(report, words string) {
	i := slices.IndexFunc(t.startedSteers, func(steer *pb.RunSpec) bool {
		text, _ := agent.Prompt(steer)
		return len(t.startedSteers) == 1 || strings.HasSuffix(strings.TrimSpace(report), "prompt: "+strings.TrimSpace(text))
	})
	if i < 0 {
		t.startedSteers = nil // At the run's end, the history tells which have arrived.
		t.run.Notice(report)
		return
	}
	t.run.SteerBlocked(t.startedSteers[i].GetMessageId(), words)
	t.startedSteers = slices.Delete(t.startedSteers, i, i+1)
}
