package codex

import (
	"cmp"
	"path"
	"slices"
	"time"
)

type tokenUsage struct {
	Total, Last        tokens
	ModelContextWindow int64
}

type tokens struct{ InputTokens, CachedInputTokens, OutputTokens, TotalTokens int64 }

// rateLimits is an update about one limit. What it leaves out has not changed.
type rateLimits struct {
	LimitID            string
	Primary, Secondary *limitWindow
}

type limitWindow struct {
	WindowDurationMins int32
	UsedPercent        float64
	ResetsAt           int64
}

// limits holds the last that is known of each window, the latest reported last.
type limits []namedWindow

type namedWindow struct {
	name string
	limitWindow
}

// update merges a window with what is known of it, and returns the result.
func (l *limits) update(name string, w limitWindow, now time.Time) limitWindow {
	*l = slices.DeleteFunc(*l, func(known namedWindow) bool { return known.ResetsAt != 0 && known.ResetsAt <= now.Unix() })
	if i := slices.IndexFunc(*l, func(known namedWindow) bool { return known.name == name }); i >= 0 {
		w.ResetsAt = cmp.Or(w.ResetsAt, (*l)[i].ResetsAt)
		w.WindowDurationMins = cmp.Or(w.WindowDurationMins, (*l)[i].WindowDurationMins)
		*l = slices.Delete(*l, i, i+1)
	}
	*l = append(*l, namedWindow{name, w})
	return w
}

// resetsAt returns when the limit that was last reported as used up lifts, or zero. Another
// may be used up too, but for another model.
func (l limits) resetsAt() (latest int64) {
	var reached string
	for _, w := range slices.Backward(l) {
		limit := path.Dir(w.name)
		if w.UsedPercent >= 100 && (reached == "" || reached == limit) {
			reached, latest = limit, max(latest, w.ResetsAt)
		}
	}
	return latest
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
func (s *server) reportLimits(update rateLimits) {
	var reporter *turn
	for _, th := range s.threads {
		if th.latest != nil && (reporter == nil || th.turn != nil) {
			reporter = th.latest
		}
	}
	for kind, reported := range map[string]*limitWindow{"primary": update.Primary, "secondary": update.Secondary} {
		if reported == nil {
			continue
		}
		name := cmp.Or(update.LimitID, "codex") + "/" + kind
		w := s.limits.update(name, *reported, time.Now())
		if reporter != nil {
			reporter.run.LimitRead(name, w.WindowDurationMins, w.UsedPercent, w.ResetsAt)
		}
	}
}
