package claude

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/claude/transcript"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// savedSubagents are those of one conversation, however deeply nested.
type savedSubagents struct {
	byCall  map[string]string
	claimed map[string]bool
}

// findSubagents reads the notes that Claude keeps beside subagents' transcripts,
// since only the results in the main transcript name their subagent.
func findSubagents(folder string) *savedSubagents {
	found := &savedSubagents{map[string]string{}, map[string]bool{}}
	files, _ := os.ReadDir(filepath.Join(folder, "subagents")) // Most conversations have none.
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".meta.json"); ok && file.Type().IsRegular() {
			var meta struct{ ToolUseID string }
			raw, _ := os.ReadFile(filepath.Join(folder, "subagents", file.Name())) // Without it, the call is shown as any tool's.
			agent.Decode(raw, &meta)
			found.byCall[meta.ToolUseID] = strings.TrimPrefix(name, "agent-")
		}
	}
	return found
}

// claim returns the subagent that a call starts, or "" if there is none or an
// earlier call started it.
func (s *savedSubagents) claim(call *savedCall) string {
	id := cmp.Or(call.outcome.Get("agentId").String(), s.byCall[call.ID])
	if call.tool != subagentTool && call.tool != "Task" || !isID(id) || s.claimed[id] {
		return ""
	}
	s.claimed[id] = true
	return id
}

func (h History) openSubagent(ctx context.Context, folder, id string) (openTranscript, error) {
	if !isID(id) {
		return openTranscript{}, fs.ErrNotExist
	}
	file, err := h.transcripts.Open(ctx, filepath.Join(folder, "subagents", "agent-"+id+".jsonl"))
	return openTranscript{file, id, folder}, err
}

// putSubagent puts the row that names a thread, and then the thread's rows.
func (r *replay) putSubagent(ctx context.Context, step agent.SavedStep, call *savedCall, threadID string) error {
	var task struct{ Description, Prompt string }
	agent.Decode(call.input, &task)
	subagent := &pb.Subagent{ThreadId: threadID, Title: task.Description, Prompt: task.Prompt}

	thread, err := r.history.openSubagent(ctx, r.folder, threadID)
	if errors.Is(err, fs.ErrNotExist) {
		subagent.Result = cmp.Or(transcript.Tag(call.report, "result"), call.resultText())
		step.Row = agent.SavedSubagentRow(subagent)
		return r.into.Put(step)
	}
	if err != nil {
		return err
	}
	defer thread.Close()
	subagent.Result, err = thread.lastText()
	if err != nil {
		return err
	}
	step.Row = agent.SavedSubagentRow(subagent)
	if err := r.into.Put(step); err != nil {
		return err
	}
	return (&replay{openTranscript: thread, history: r.history, into: r.into, subagents: r.subagents, timeline: threadID, turn: r.turn}).all(ctx)
}

func (t openTranscript) lastText() (string, error) {
	for _, at := range slices.Backward(t.Branch()) {
		if kind := t.Kind(at); kind != transcript.Response && kind != transcript.Failure {
			continue
		}
		line, err := t.Line(at)
		if err != nil {
			return "", err
		}
		if text := line.Text(); text != "" {
			return text, nil
		}
	}
	return "", nil
}
