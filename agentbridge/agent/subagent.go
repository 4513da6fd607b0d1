package agent

import (
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Thread returns the reporter for the subagent whose row has a key. Its rows go to
// the subagent's own timeline, and its requests to the session's.
func (r *Run) Thread(key string) *Run {
	thread := NewRun(r.host, r.sessionID, r.id)
	thread.threadID = r.rowID(key)
	thread.root = r.root
	thread.progress.Delivered = true
	return thread
}

// Root returns the reporter for the session's own timeline.
func (r *Run) Root() *Run { return r.root }

// SubagentRow returns the row for a reporter that Thread made.
func SubagentRow(thread *Run, title, prompt string) *pb.Row {
	return SavedSubagentRow(&pb.Subagent{ThreadId: thread.threadID, Title: title, Prompt: prompt})
}

// FirstLine makes a title of a text.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.80s", line)
}
