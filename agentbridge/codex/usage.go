package codex

import "cmp"

type tokenUsage struct {
	Total, Last        tokens
	ModelContextWindow int64
}

type tokens struct{ InputTokens, CachedInputTokens, OutputTokens, TotalTokens int64 }

type rateLimits struct {
	LimitID            string
	Primary, Secondary *limitWindow
}

type limitWindow struct {
	WindowDurationMins int32
	UsedPercent        float64
	ResetsAt           int64
}

// countTokens needs server.mu held, as does reportLimits. Codex repeats its last
// report when a thread is resumed, and when only the limits have changed.
func (th *thread) countTokens(usage tokenUsage) {
	if t := th.turn; t != nil && t == th.latest {
		t.run.SetContext(usage.Last.TotalTokens, usage.ModelContextWindow)
		if usage.Total != th.tokens {
			t.run.AddUsage(usage.Last.InputTokens, usage.Last.CachedInputTokens, usage.Last.OutputTokens)
		}
	}
	th.tokens = usage.Total
}

// reportLimits reports through any run, since all of a server's have one account.
func (s *server) reportLimits(limits rateLimits) {
	var reporter *turn
	for _, th := range s.threads {
		if th.latest != nil && (reporter == nil || th.turn != nil) {
			reporter = th.latest
		}
	}
	s.resetsAt = 0
	for name, w := range map[string]*limitWindow{"primary": limits.Primary, "secondary": limits.Secondary} {
		if w == nil {
			continue
		}
		if w.UsedPercent >= 100 {
			s.resetsAt = max(s.resetsAt, w.ResetsAt)
		}
		if reporter != nil {
			reporter.run.LimitRead(cmp.Or(limits.LimitID, "codex")+"/"+name, w.WindowDurationMins, w.UsedPercent, w.ResetsAt)
		}
	}
}
