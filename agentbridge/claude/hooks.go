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

// objection returns the notice for a hook that said no, or "".
func (h hookRun) objection() string {
	verb := "objected"
	switch h.HookEvent {
	case "UserPromptSubmit", "UserPromptExpansion":
		return "" // A promptOutcome follows.
	case "PreToolUse", "PermissionRequest":
		verb = "blocked a tool call"
	case "Stop", "SubagentStop":
		verb = "kept the agent at work"
	case "ConfigChange":
		if h.Stdout+h.Stderr == "" {
			return "" // It is refuseNewSettings.
		}
	}
	var answer hookAnswer
	agent.Decode([]byte(h.Stdout), &answer)
	switch specific := answer.HookSpecificOutput; {
	case answer.Continue != nil && !*answer.Continue:
		return agent.HookNotice(h.HookEvent, "stopped the turn", answer.StopReason)
	case answer.Decision == "block", specific.PermissionDecision == "deny", specific.Decision.Behavior == "deny", h.ExitCode == blockingStatus:
		return agent.HookNotice(h.HookEvent, verb, cmp.Or(specific.PermissionDecisionReason, specific.Decision.Message, answer.Reason, h.Stderr))
	default:
		return ""
	}
}

// The methods below need c.mu held.

func (c *conversation) hookEnded(h hookRun) {
	switch objection := h.objection(); {
	case objection != "":
		c.notice(objection)
	case h.Outcome == "error" && h.ExitCode != blockingStatus:
		c.noticeOnce(agent.HookNotice(h.HookEvent, "failed", cmp.Or(h.Stderr, h.Stdout)))
	case h.Outcome == "cancelled" && c.current != nil && !c.current.stopping:
		c.noticeOnce(agent.HookNotice(h.HookEvent, "did not finish in time", h.Stderr))
	}
}

// inform takes a line for the user, which may say that a hook has ended a prompt.
func (c *conversation) inform(l *line) {
	t := c.current
	// Claude has prompts of its own, such as a task's report, and those get a lower level.
	if t == nil || l.PromptOutcome == nil || l.Level != "warning" {
		c.notice(l.Content)
		return
	}
	outcome := *l.PromptOutcome
	switch {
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
