package view

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Usage is a sentence and a space, or empty if the agent reported no tokens.
func Usage(usage *pb.TokenUsage) string {
	if usage.GetInputTokenCount()+usage.GetOutputTokenCount() == 0 {
		return ""
	}
	return fmt.Sprintf("%d tokens in, %d out. ", usage.GetInputTokenCount(), usage.GetOutputTokenCount())
}

// Tokens prints what a session has used, and how full its context is.
func (s *Screen) Tokens(session *pb.Session) {
	usage := session.GetUsage()
	s.Line(Plain, "Tokens:  %s in (%s cached), %s out",
		humanize.Comma(usage.GetInputTokenCount()), humanize.Comma(usage.GetCachedTokenCount()), humanize.Comma(usage.GetOutputTokenCount()))
	switch used, window := session.GetContext().GetTokenCount(), session.GetContext().GetWindowTokenCount(); {
	case used == 0:
		s.Line(Plain, "Context: not reported yet")
	case window == 0:
		s.Line(Plain, "Context: %s tokens", humanize.Comma(used))
	default:
		s.Line(Plain, "Context: %s of %s tokens (%d%%)", humanize.Comma(used), humanize.Comma(window), 100*used/window)
	}
}

// Readings prints a table of limit readings.
func (s *Screen) Readings(readings []*pb.LimitReading) {
	rows := [][]string{{"AGENT", "WINDOW", "USED", "READ", "RESETS"}}
	for _, r := range readings {
		resets := Moment(r.GetResetsAt())
		if r.GetResetsAt() != nil && r.GetResetsAt().AsTime().Before(time.Now()) {
			resets += " (past)"
		}
		rows = append(rows, []string{Account(r.GetAgent(), r.GetProfile()), window(r), fmt.Sprintf("%.0f%%", r.GetUsedPercent()), Moment(r.GetReadAt()), resets})
	}
	s.Table(rows)
}

// window adds a window's length to its name, which may be as vague as "primary".
func window(r *pb.LimitReading) string {
	const hour, day = 60, 24 * 60
	switch minutes := r.GetWindowMinutes(); {
	case minutes == 0:
		return r.GetWindow()
	case minutes%day == 0:
		return fmt.Sprintf("%s (%d d)", r.GetWindow(), minutes/day)
	case minutes%hour == 0:
		return fmt.Sprintf("%s (%d h)", r.GetWindow(), minutes/hour)
	default:
		return fmt.Sprintf("%s (%d min)", r.GetWindow(), minutes)
	}
}
