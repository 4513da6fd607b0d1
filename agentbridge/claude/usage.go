package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"strings"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/claude/transcript"
)

// The methods here need the conversation's lock held.

func (u usage) input() int64 { return u.Input + u.CacheWritten + u.CacheRead }

// countContext takes each response's tokens as what the context now holds.
func (t *turn) countContext(l *line) {
	if used := l.Message.Usage; used.input() > 0 {
		t.model = l.Message.Model
		t.run.SetContext(used.input()+used.Output, 0)
	}
}

func (t *turn) countTokens(result *line, tokens *tally) {
	t.run.AddUsage(result.Usage.input(), result.Usage.CacheRead, result.Usage.Output)
	tokens.reported.add(result.Usage)
	tokens.catchUp(t.run, result.ModelUsage.sum())
	for name, model := range result.ModelUsage {
		// The key may have a suffix, such as "[1m]", that the response's model lacks.
		if t.model != "" && strings.HasPrefix(name, t.model) {
			t.run.SetContext(0, model.ContextWindow)
		}
	}
}

// countTokens counts a subagent's response once, though each of its blocks has the count.
func (c *call) countTokens(l *line, tokens *tally) {
	if used := l.Message.Usage; l.Message.ID != c.countedID {
		c.countedID = l.Message.ID
		c.thread.AddUsage(used.input(), used.CacheRead, used.Output)
		tokens.reported.add(used)
	}
}

func (c *conversation) noteLimits(info rateLimit) {
	c.limit = c.limit.with(info, time.Now())
	const hour = 60
	minutes := map[string]int32{"five_hour": 5 * hour, "seven_day": 7 * 24 * hour}
	for name, w := range info.windows() {
		if run := c.nearestRun(); run != nil && w.Utilization != nil {
			run.LimitRead(name, minutes[name], math.Round(*w.Utilization*1000)/10, w.ResetsAt)
		}
	}
	switch {
	case info.IsUsingOverage == nil:
	case *info.IsUsingOverage:
		c.problems("overage", "The plan's limit is used up, so this work is billed as extra usage.")
	default:
		c.problems("overage")
	}
}

// windows returns all that an event says of each window.
func (r rateLimit) windows() map[string]limitWindow {
	windows := map[string]limitWindow{}
	maps.Copy(windows, r.UnifiedWindows)
	if r.RateLimitType == "" {
		return windows
	}
	listed := windows[r.RateLimitType]
	named := limitWindow{cmp.Or(listed.Utilization, r.Utilization), cmp.Or(listed.ResetsAt, r.ResetsAt)}
	if named.Utilization == nil && r.Status == "rejected" {
		named.Utilization = new(1.0)
	}
	windows[r.RateLimitType] = named
	return windows
}

// with returns the limit after an event. A window keeps a reset that the event leaves out.
// An event that names no window gets none, since that is how Claude reports a plain 429.
func (r rateLimit) with(next rateLimit, now time.Time) rateLimit {
	next.ResetsAt = cmp.Or(next.ResetsAt, next.UnifiedWindows[next.RateLimitType].ResetsAt)
	if next.RateLimitType != "" && next.RateLimitType == r.RateLimitType && r.ResetsAt > now.Unix() {
		next.ResetsAt = cmp.Or(next.ResetsAt, r.ResetsAt)
	}
	return next
}

// modelUsage is Claude's running total for each model, over a conversation's life. Only
// it has the tokens of compaction, and all of a subagent's output.
type modelUsage map[string]struct {
	InputTokens, CacheCreationInputTokens, CacheReadInputTokens, OutputTokens int64
	ContextWindow                                                             int64
}

func (m modelUsage) sum() (sum usage) {
	for _, model := range m {
		sum.add(usage{model.InputTokens, model.CacheCreationInputTokens, model.CacheReadInputTokens, model.OutputTokens})
	}
	return sum
}

func (u *usage) add(more usage) {
	u.Input += more.Input
	u.CacheWritten += more.CacheWritten
	u.CacheRead += more.CacheRead
	u.Output += more.Output
}

// A tally is how much of the running total has been reported.
type tally struct {
	reported usage
	// anchored is unset while the total's starting point is unknown.
	anchored bool
}

// startTally returns the tally of a process that resumes a transcript, or with "", that
// begins a conversation.
func startTally(path string) tally {
	if path == "" {
		return tally{anchored: true}
	}
	var saved modelUsage
	raw, err := transcript.SavedTotals(path)
	if err != nil || json.Unmarshal(raw, &saved) != nil {
		return tally{}
	}
	return tally{reported: saved.sum(), anchored: true}
}

// catchUp reports what a running total has that no message accounted for.
func (t *tally) catchUp(run *agent.Run, total usage) {
	if !t.anchored {
		// After a crash, a result may have no totals.
		t.reported = total
		t.anchored = total != usage{}
		return
	}
	missed := usage{
		Input:        max(0, total.Input-t.reported.Input),
		CacheWritten: max(0, total.CacheWritten-t.reported.CacheWritten),
		CacheRead:    max(0, total.CacheRead-t.reported.CacheRead),
		Output:       max(0, total.Output-t.reported.Output),
	}
	if missed != (usage{}) {
		t.reported.add(missed)
		run.AddSessionUsage(missed.input(), missed.CacheRead, missed.Output)
	}
}
