package codex

import "cmp"

// countTokens needs the server's lock held, as does noteLimits. Codex repeats its last
// report when a thread is resumed, and when only the limits have changed.
func (th *thread) countTokens(usage tokenUsage) {
	fresh := usage.Total != th.tokens
	th.tokens = usage.Total
	if t := th.turn; t != nil && t == th.latest {
		if t.run.SetContext(usage.Last.TotalTokens, usage.ModelContextWindow); fresh {
			t.run.AddUsage(usage.Last.InputTokens, usage.Last.CachedInputTokens, usage.Last.OutputTokens)
		}
	}
}

// noteLimits reports through any run, since all of a server's have one account.
func (s *server) noteLimits(limits rateLimits) {
	var reporter *turn
	for _, th := range s.threads {
		if th.latest != nil && (reporter == nil || th.turn != nil) {
			reporter = th.latest
		}
	}
	s.resetsAt = 0
	for name, w := range map[string]*window{"primary": limits.Primary, "secondary": limits.Secondary} {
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
