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

func (h History) openSubagent(ctx context.Context, folder, id string) (openTranscript, error) {
	if !isID(id) {
		return openTranscript{}, fs.ErrNotExist
	}
	name := "agent-" + id + ".jsonl"
	file, err := h.transcripts.Open(ctx, filepath.Join(folder, "subagents", name))
	if errors.Is(err, fs.ErrNotExist) { // Claude 2.0 kept it beside the conversation's.
		file, err = h.transcripts.Open(ctx, filepath.Join(filepath.Dir(folder), name))
	}
	return openTranscript{file, id, folder}, err
}

// putDelegation puts a call that gives a subagent work, with all that is left of that work.
func (r *replay) putDelegation(ctx context.Context, step agent.SavedStep, call *savedCall) error {
	var task struct{ Description, Prompt string }
	agent.Decode(call.input, &task)
	threadID := cmp.Or(call.outcome.Get("agentId").String(), r.subagents.byCall[call.ID])
	result := cmp.Or(transcript.Tag(call.report, "result"), call.resultText())
	step.Row = agent.SavedSubagentRow(&pb.Subagent{ThreadId: threadID, Title: task.Description, Prompt: task.Prompt, Result: result})
	if !isID(threadID) {
		return r.putSidechain(ctx, step, call)
	}
	if r.subagents.claimed[threadID] {
		return r.putTool(step, call) // An earlier call started it.
	}
	r.subagents.claimed[threadID] = true

	thread, err := r.history.openSubagent(ctx, r.folder, threadID)
	if errors.Is(err, fs.ErrNotExist) {
		if err := r.into.Put(step); err != nil {
			return err
		}
		return r.putUnsaved(step, threadID)
	}
	if err != nil {
		return err
	}
	defer thread.Close()
	return r.putThread(ctx, step, thread, thread.SubagentBranch())
}

// putSidechain is putDelegation for Claude 1, whose subagents have no id or file.
func (r *replay) putSidechain(ctx context.Context, step agent.SavedStep, call *savedCall) error {
	subagent := step.Row.GetSubagent()
	first, err := r.findSidechain(call, subagent.GetPrompt())
	if err != nil {
		return err
	}
	if first == transcript.None {
		if err := r.putTool(step, call); err != nil || step.State != agent.Completed {
			return err // It may never have started.
		}
		return r.putUnsaved(step, r.timeline)
	}
	subagent.ThreadId = r.UUID(first)
	r.subagents.claimed[subagent.GetThreadId()] = true
	return r.putThread(ctx, step, r.openTranscript, r.Sidechain(first))
}

// findSidechain returns the first line of a call's subagent, or None. Only the prompt
// ties the two together, and a rewind may have left an earlier one with the same.
func (r *replay) findSidechain(call *savedCall, prompt string) (int, error) {
	for _, first := range r.Sidechains() {
		if id := r.UUID(first); first < call.Use || r.subagents.claimed[id] || !isID(id) {
			continue
		}
		if call.Result != transcript.None && first > call.Result {
			break
		}
		line, err := r.Line(first)
		if err != nil || line.WholeText() == prompt {
			return first, err
		}
	}
	return transcript.None, nil
}

// putThread puts the row that names a subagent, and then the subagent's own rows.
func (r *replay) putThread(ctx context.Context, step agent.SavedStep, thread openTranscript, lines []int) (err error) {
	subagent := step.Row.GetSubagent()
	subagent.Result, err = thread.lastText(lines)
	if err != nil {
		return err
	}
	inner := &replay{
		openTranscript: thread, history: r.history, into: r.into, subagents: r.subagents,
		timeline: subagent.GetThreadId(), call: r.call, turn: r.turn,
	}
	if thread.File != r.File {
		inner.call = thread.Calls()
	}
	if err := r.into.Put(step); err != nil {
		return err
	}
	return inner.all(ctx, lines)
}

// putUnsaved says in a timeline that the work which a step began is gone.
func (r *replay) putUnsaved(step agent.SavedStep, timeline string) error {
	return r.into.Put(agent.SavedStep{
		Thread: timeline, Turn: step.Turn, Key: step.Key + "/unsaved", At: step.At, State: agent.Completed,
		Row: agent.NoticeRow("The steps of this subagent are not in the saved Claude conversation."),
	})
}

func (t openTranscript) lastText(lines []int) (string, error) {
	for _, at := range slices.Backward(lines) {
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
