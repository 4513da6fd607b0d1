package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
)

// The methods here need c.mu held.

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

func (c *conversation) noticeOnce(text string) {
	if run := c.nearestRun(); run != nil && text != "" {
		run.NoticeOnce(text)
	}
}

func (c *conversation) problems(topic string, texts ...string) {
	if run := c.nearestRun(); run != nil {
		run.Problems(topic, texts...)
	}
}

func (c *conversation) unknown(name string, raw []byte) {
	if run := c.nearestRun(); run != nil && !slices.Contains(dropped, name) {
		run.Unknown(name, raw)
	}
}

// notification shows what Claude's terminal would flash under its prompt.
func (c *conversation) notification(l *line) {
	// The low ones are tips for that terminal, and hookEnded has a stop hook's own words.
	if l.Priority != "low" && l.Key != "stop-hook-error" {
		c.noticeOnce(l.Text)
	}
}

// callDenied gives the reason for a denial that nobody was asked about.
func (c *conversation) callDenied(l *line, raw []byte) {
	var denial struct { // Its message is a string, unlike a line's.
		Message    string
		ToolName   string `json:"tool_name"`
		ReasonType string `json:"decision_reason_type"`
	}
	agent.Decode(raw, &denial)
	if run := c.runOf(l.ToolUseID); run != nil && denial.ReasonType != "hook" { // hookEnded has told of that.
		run.Notice(fmt.Sprintf("%s denied a call to %s: %s", title, denial.ToolName, denial.Message))
	}
}

// signingIn shows what the user's command for renewing cloud credentials has printed so
// far, which may be a link that it waits for them to open.
func (c *conversation) signingIn(raw []byte) {
	var status struct { // Its output is a list, unlike a hook's.
		Output []string
		Error  string
	}
	agent.Decode(raw, &status)
	printed := strings.TrimSpace(strings.Join(append(status.Output, status.Error), "\n"))
	if run := c.nearestRun(); run != nil && printed != "" {
		run.Put("sign-in", agent.Completed, agent.NoticeRow("Signing in to the model's provider:\n"+printed))
	}
}

// toolProgress shows a subagent's retries. The rest is the time that an open call has taken.
func (c *conversation) toolProgress(l *line) {
	if call := c.subagents[l.SubagentRetry.AgentID]; call != nil && call.thread != nil {
		call.thread.Retrying(l.SubagentRetry.retryNotice())
	}
}

func (r retry) retryNotice() string {
	cause := title + " cannot reach the model"
	switch {
	case r.UsageLimit != nil:
		return title + " waits for a usage limit to reset."
	case r.ErrorStatus != 0:
		cause = fmt.Sprintf("The model answered with status %d", r.ErrorStatus)
	}
	return fmt.Sprintf("%s. Retrying (%d of %d).", cause, r.Attempt, r.MaxRetries)
}
