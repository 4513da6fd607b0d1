package codex

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

const paragraphBreak = "\n\n"

// A draft is a text row that is open.
type draft struct {
	text strings.Builder
	row  func(string) *pb.Row
}

// stream makes a row at the first text, since reasoning often has none.
func (t *turn) stream(key, text string, row func(string) *pb.Row) {
	switch {
	case t.drafts[key] != nil:
		t.run.Append(key, text)
	case text != "":
		t.drafts[key] = &draft{row: row}
		t.run.Put(key, agent.Open, row(text))
	default:
		return
	}
	t.drafts[key].text.WriteString(text)
}

// dropDrafts removes text that Codex is about to ask the model for again.
func (t *turn) dropDrafts() {
	for key := range t.drafts {
		t.run.Remove(key)
	}
	clear(t.drafts)
}

// heard deals with a message that Codex has recorded. Only then is it sure to
// survive a crash.
func (t *turn) heard(key string, message item, raw []byte) {
	// Codex abandons the text that a steer cuts into, without a word.
	for key, cut := range t.drafts {
		t.run.Put(key, agent.Interrupted, cut.row(cut.text.String()))
	}
	clear(t.drafts)
	switch {
	case t.thread.subagent != nil:
		var sent struct{ Params struct{ Item savedItem } }
		agent.Decode(raw, &sent)
		t.run.Put(key, agent.Completed, agent.UserRow(sent.Params.Item.typedText(), false))
	case message.ClientID == t.spec.GetMessageId():
		t.run.Delivered()
	default:
		t.run.Joined(message.ClientID)
	}
}

func (t *turn) item(it item, completed bool, raw []byte) {
	id := itemID{t.thread.id, t.id, it.ID}
	finishText := func(text string, row func(string) *pb.Row) {
		if completed && (text != "" || t.drafts[id.key()] != nil) {
			t.run.Put(id.key(), agent.Completed, row(text))
			delete(t.drafts, id.key())
		}
	}
	switch it.Type {
	case "userMessage":
		if completed {
			t.heard(id.key(), it, raw)
		}
	case "agentMessage":
		finishText(it.messageText(), agent.MessageRow)
		if sub := t.thread.subagent; sub != nil && completed {
			sub.row.GetSubagent().Result = it.messageText()
		}
	case "reasoning":
		finishText(it.reasoningText(), agent.ReasoningRow)
	case "plan":
		t.plan = it.Text
	case "contextCompaction":
		if completed {
			t.run.Notice(agent.Compacted)
		}
	case "hookPrompt", "functionCallOutput", "enteredReviewMode", "exitedReviewMode", "subAgentActivity":
	default:
		t.step(id, it, completed, raw)
	}
}

// step records a command, an edit or a tool.
func (t *turn) step(id itemID, it item, completed bool, raw []byte) {
	state, row := it.state(t.run, completed, raw), it.row(raw)
	if t.stopping && completed && state != agent.Completed {
		// Codex calls what a stop ended "failed" or "declined".
		state = agent.Interrupted
		if command := row.GetCommand(); command != nil {
			command.ExitCode = nil
		}
	}
	switch {
	case it.Type != "commandExecution":
		t.run.Put(id.key(), state, row)
	case completed:
		t.openCommand(id, row).close(state, it)
	default:
		t.openCommand(id, row).put(state)
	}
}

var endStates = map[string]pb.RowState{
	"": agent.Completed, "completed": agent.Completed, "failed": agent.Failed, "declined": agent.Denied, "interrupted": agent.Interrupted,
}

func (it item) endState() pb.RowState { return cmp.Or(endStates[it.Status], agent.Completed) }

func (it item) state(run *agent.Run, completed bool, raw []byte) pb.RowState {
	if !completed {
		return agent.Open
	}
	if _, known := endStates[it.Status]; !known {
		run.Unknown("item status "+it.Status, raw)
	}
	return it.endState()
}

func (it item) reasoningText() string {
	return cmp.Or(strings.Join(it.Summary, paragraphBreak), strings.Join(it.Content, paragraphBreak))
}

// messageText adds the questions that some models ask without waiting. The user
// answers those with an ordinary message.
func (it item) messageText() string {
	parts := []string{it.Text}
	for _, question := range it.Questions {
		if !strings.Contains(it.Text, question.Title) {
			parts = append(parts, strings.Join(append([]string{question.Title}, question.Options...), "\n- "))
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), paragraphBreak)
}

func (it item) row(raw []byte) *pb.Row {
	switch it.Type {
	case "commandExecution":
		return agent.CommandRow(&pb.Command{CommandLine: script(it.Command), Directory: it.Cwd, ExitCode: it.ExitCode})
	case "fileChange":
		return agent.FileChangeRow(it.fileChange())
	case "mcpToolCall", "dynamicToolCall":
		row := toolRow(strings.TrimPrefix(it.Server+"/"+it.Tool, "/"), it.Arguments)
		row.GetToolCall().Result = cmp.Or(it.Error.Message, agent.ResultText(it.Result.Content))
		for _, part := range it.ContentItems {
			row.GetToolCall().Result += part.Text
		}
		return row
	case "collabAgentToolCall":
		return toolRow(it.Tool, object{"prompt": it.Prompt})
	case "subAgentActivity":
		return toolRow("subagent", object{"agent": it.AgentPath})
	case "webSearch":
		return toolRow("web_search", object{"query": it.Query})
	case "imageView":
		return toolRow("view_image", object{"path": it.Path})
	case "imageGeneration", "sleep", "enteredReviewMode", "exitedReviewMode":
		return toolRow(it.Type, object{})
	default:
		return agent.UnknownRow(it.Type, raw)
	}
}

func toolRow(name string, input any) *pb.Row {
	encoded, _ := json.Marshal(input) // It came from JSON.
	return agent.ToolRow(&pb.ToolCall{Name: name, Input: agent.Text(encoded)})
}

func (it item) fileChange() *pb.FileChange {
	change := new(pb.FileChange)
	for _, c := range it.Changes {
		file := &pb.FileDiff{Path: c.Path, Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE, Diff: c.Diff, MovedTo: c.Kind.MovePath}
		// For these two, Codex gives the content rather than a diff.
		switch c.Kind.Type {
		case "add":
			file.Kind, file.Diff = pb.FileChangeKind_FILE_CHANGE_KIND_ADD, agent.Hunk("", c.Diff)
		case "delete":
			file.Kind, file.Diff = pb.FileChangeKind_FILE_CHANGE_KIND_DELETE, agent.Hunk(c.Diff, "")
		}
		change.Files = append(change.Files, file)
	}
	return change
}

// script takes `/bin/bash -lc '...'` off a command. The model can choose the
// shell, so any but the system's own stays in sight.
func script(commandLine string) string {
	words, err := shellquote.Split(commandLine)
	if err != nil || len(words) != 3 || words[1] != "-lc" && words[1] != "-c" {
		return commandLine
	}
	folder, shell := path.Split(words[0])
	if slices.Contains([]string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"}, folder) &&
		slices.Contains([]string{"sh", "bash", "zsh"}, shell) {
		return words[2]
	}
	return commandLine
}
