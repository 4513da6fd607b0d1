package claude

import (
	"math"
	"strings"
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
	c.limit = info
	if info.Status == "rejected" {
		if _, listed := info.UnifiedWindows[info.RateLimitType]; !listed && info.RateLimitType != "" {
			c.noteWindow(info.RateLimitType, limitWindow{1, info.ResetsAt})
		}
	}
	for name, w := range info.UnifiedWindows {
		c.noteWindow(name, w)
	}
}

func (c *conversation) noteWindow(name string, w limitWindow) {
	const hour = 60
	minutes := map[string]int32{"five_hour": 5 * hour, "seven_day": 7 * 24 * hour}
	if run := c.nearestRun(); run != nil {
		run.LimitRead(name, minutes[name], math.Round(w.Utilization*1000)/10, w.ResetsAt)
	}
}
