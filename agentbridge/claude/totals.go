package claude

import (
	"encoding/json"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/claude/transcript"
)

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
		t.reported, t.anchored = total, total != usage{}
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
