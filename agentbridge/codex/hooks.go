package codex

import (
	"fmt"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
)

// Everything in this file needs server.mu held.

// A hookRun is one run of one of the user's hooks.
type hookRun struct {
	EventName, ExecutionMode, Status, SourcePath string
	DisplayOrder                                 int
	Entries                                      []struct{ Kind, Text string }
}

// A promptCheck is the hooks that judge one message. Codex announces all of them before it
// reports on any. It does not name the message, but takes messages in the order sent.
type promptCheck struct {
	running int
	reasons []string // one for each hook that has blocked it
}

// words returns a hook's entries of some kinds. The kind "context" is never shown, since
// that text is for the model.
func (h hookRun) words(kinds ...string) string {
	var texts []string
	for _, entry := range h.Entries {
		if slices.Contains(kinds, entry.Kind) {
			texts = append(texts, entry.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// notice spells the event as the user's configuration does.
func (h hookRun) notice(verb, words string) string {
	first := fmt.Sprintf("%.1s", h.EventName)
	return agent.HookNotice(strings.ToUpper(first)+h.EventName[len(first):], verb, words)
}

// judgesMessage reports whether a hook can keep the oldest unconfirmed message from the model.
func (t *turn) judgesMessage(h hookRun) bool {
	if len(t.unconfirmed) == 0 || h.ExecutionMode == "async" {
		return false
	}
	return h.EventName == "userPromptSubmit" || h.EventName == "sessionStart" && t.unconfirmed[0] == t.spec.GetMessageId()
}

func (t *turn) hookStarted(h hookRun) {
	if t.judgesMessage(h) {
		t.check.running++
	}
}

func (t *turn) hookCompleted(h hookRun) {
	if said := h.words("warning"); said != "" {
		t.run.Notice(h.notice("says", said))
	}
	// A broken hook fails again at every message or tool call.
	topic := fmt.Sprint("hook/", h.EventName, h.SourcePath, h.DisplayOrder)
	problemIf(h.Status == "failed", topic, h.notice("in "+h.SourcePath+" failed", h.words("error"))).tell(t.run)

	reason := h.words("feedback", "stop")
	switch {
	case t.judgesMessage(h):
		t.recordVerdict(h.Status == "blocked" || h.Status == "stopped", reason)
	case h.Status == "blocked":
		t.run.Notice(h.notice("blocked", reason))
	case h.Status == "stopped":
		t.run.Notice(h.notice("stopped the turn", reason))
	case reason != "":
		t.run.Notice(h.notice("says", reason))
	}
}

func (t *turn) recordVerdict(blocks bool, reason string) {
	if blocks {
		t.check.reasons = append(t.check.reasons, reason)
	}
	t.check.running--
	if t.check.running > 0 {
		return
	}
	reasons := t.check.reasons
	t.check = promptCheck{}
	if len(reasons) == 0 {
		return
	}
	messageID, words := t.unconfirmed[0], strings.Join(reasons, "\n")
	t.settle(messageID)
	if messageID == t.spec.GetMessageId() {
		t.blocked = agent.Blocked(words)
	} else {
		t.run.SteerBlocked(messageID, words)
	}
}

// settle records that Codex has saved, blocked or refused a message.
func (t *turn) settle(messageID string) {
	t.unconfirmed = slices.DeleteFunc(t.unconfirmed, func(id string) bool { return id == messageID })
}
