package agent

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// AddUsage reports tokens that the run has used. The cached are part of the input.
func (r *Run) AddUsage(input, cached, output int64) {
	if r != r.root {
		r.AddSessionUsage(input, cached, output)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.progress.Usage
	r.progress.Usage = &pb.TokenUsage{
		InputTokenCount:  before.GetInputTokenCount() + input,
		CachedTokenCount: before.GetCachedTokenCount() + cached,
		OutputTokenCount: before.GetOutputTokenCount() + output,
	}
}

// AddSessionUsage is AddUsage for tokens that count for the session and for no run.
func (r *Run) AddSessionUsage(input, cached, output int64) {
	used := &pb.TokenUsage{InputTokenCount: input, CachedTokenCount: cached, OutputTokenCount: output}
	r.Emit(&pb.Event{Kind: &pb.Event_SubagentUsed{SubagentUsed: used}})
}

// SetContext reports how full the model's context is. A zero leaves that count as
// it was.
func (r *Run) SetContext(tokens, window int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.progress.Context
	r.progress.Context = &pb.ContextUse{
		TokenCount: cmp.Or(tokens, before.GetTokenCount()), WindowTokenCount: cmp.Or(window, before.GetWindowTokenCount()),
	}
}

// LimitRead reports the state of one of the plan's windows. resetsAt is in Unix
// seconds. It and minutes are zero if the agent does not say.
func (r *Run) LimitRead(window string, minutes int32, usedPercent float64, resetsAt int64) {
	reading := &pb.LimitReading{Window: window, WindowMinutes: minutes, UsedPercent: usedPercent}
	if resetsAt > 0 {
		reading.ResetsAt = timestamppb.New(time.Unix(resetsAt, 0))
	}
	r.Emit(&pb.Event{Kind: &pb.Event_LimitRead{LimitRead: reading}})
}
