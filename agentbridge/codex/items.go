package codex

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

const paragraphBreak = "\n\n"

// An item is one step of a turn. Its Type says which of the other fields it has.
type item struct {
	Type, ID, Status string
	ClientID         string
	StartedAtMs      int64

	Text      string
	Summary   []string
	Content   json.RawMessage // strings for reasoning, and objects for a user's message
	Questions []struct {
		Title   string
		Options []string
	}

	Command, Cwd     string
	ExitCode         *int32
	AggregatedOutput *string

	Changes []struct {
		Path, Diff string
		Kind       struct {
			Type     string
			MovePath string `json:"move_path"`
		}
	}

	Server, Tool string
	Arguments    json.RawMessage
	Result       struct{ Content, StructuredContent json.RawMessage }
	ContentItems []struct{ Text string }
	Error        struct{ Message string }

	Query, Path string
	Action      struct{ URL, Pattern string }
	DurationMs  int64

	RevisedPrompt, SavedPath string
	Failure                  struct{ Type string }

	Prompt, AgentPath, AgentThreadID string
	ReceiverThreadIDs                []string
	Kind                             string

	raw []byte // shown if we do not know its type or status
}

// An itemID is unique, unlike the id that the model gives an item.
type itemID struct{ thread, turn, item string }

func (id itemID) key() string { return id.turn + "/" + id.item }

var endStates = map[string]pb.RowState{
	"": agent.Completed, "completed": agent.Completed, "failed": agent.Failed, "declined": agent.Denied, "interrupted": agent.Interrupted,
}

// endState returns the state of the row of an item or a turn that has ended.
func endState(status string) pb.RowState { return cmp.Or(endStates[status], agent.Completed) }

// isStep reports whether a live item is a command, an edit, a tool or of an unknown type.
func (it item) isStep() bool {
	switch it.Type {
	case "userMessage", "agentMessage", "reasoning", "plan", "contextCompaction":
		return false // They are text.
	case "subAgentActivity":
		return false // The subagent's own row follows its turns.
	case "hookPrompt":
		return false // It repeats the words of a hook/completed.
	case "enteredReviewMode", "exitedReviewMode":
		return false // They repeat the user's /review, and the message that has the findings.
	case "functionCallOutput":
		return false // It is a result that a client starts a turn with, which we never do.
	default:
		return true
	}
}

// spawns reports whether an item starts a subagent, whose row then stands for it.
func (it item) spawns() bool {
	return it.Type == "collabAgentToolCall" && it.Tool == "spawnAgent" || it.Type == "subAgentActivity" && it.Kind == "started"
}

// namedThreads returns the subagents that an item is about.
func (it item) namedThreads() []string {
	return slices.DeleteFunc(slices.Concat(it.ReceiverThreadIDs, []string{it.AgentThreadID}), func(id string) bool { return id == "" })
}

func (it item) userText() string {
	var content []struct{ Type, Text string }
	agent.Decode(it.Content, &content)
	var parts []string
	for _, part := range content {
		switch part.Type {
		case "text":
			parts = append(parts, withoutNotes(part.Text))
		case "image", "localImage":
			parts = append(parts, "[image]")
		case "audio", "localAudio":
			parts = append(parts, "[audio]")
		}
	}
	return strings.Join(parts, "\n")
}

func (it item) reasoningText() string {
	var content []string
	agent.Decode(it.Content, &content)
	return cmp.Or(strings.Join(it.Summary, paragraphBreak), strings.Join(content, paragraphBreak))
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

// stepRow returns the row of any item that is not text.
func (it item) stepRow() *pb.Row {
	switch it.Type {
	case "commandExecution":
		return agent.CommandRow(&pb.Command{CommandLine: script(it.Command), Directory: it.Cwd, ExitCode: it.ExitCode})
	case "fileChange":
		return it.editRow()
	case "mcpToolCall", "dynamicToolCall":
		row := toolRow(strings.TrimPrefix(it.Server+"/"+it.Tool, "/"), it.Arguments)
		row.GetToolCall().Result = cmp.Or(it.Error.Message, agent.ResultText(it.Result.Content), it.structuredResult())
		for _, part := range it.ContentItems {
			row.GetToolCall().Result += part.Text
		}
		return row
	case "collabAgentToolCall":
		return toolRow(it.Tool, map[string]string{"prompt": it.Prompt})
	case "subAgentActivity":
		return toolRow("subagent", map[string]string{"agent": it.AgentPath})
	case "webSearch":
		return toolRow("web_search", struct {
			Query   string `json:"query,omitempty"`
			URL     string `json:"url,omitempty"`
			Pattern string `json:"pattern,omitempty"`
		}{it.Query, it.Action.URL, it.Action.Pattern})
	case "imageView":
		return toolRow("view_image", map[string]string{"path": it.Path})
	case "imageGeneration":
		return it.imageRow()
	case "sleep":
		return toolRow("sleep", map[string]string{"duration": (time.Duration(it.DurationMs) * time.Millisecond).String()})
	case "enteredReviewMode", "exitedReviewMode":
		return toolRow(it.Type, none{})
	default:
		return agent.UnknownRow(it.Type, it.raw)
	}
}

// structuredResult is for an MCP tool that returns data and no text.
func (it item) structuredResult() string {
	if data := agent.Text(it.Result.StructuredContent); data != "null" {
		return data
	}
	return ""
}

// imageRow names the file that Codex saved, and leaves out the item's own copy of it.
func (it item) imageRow() *pb.Row {
	row := toolRow("generate_image", map[string]string{"prompt": it.RevisedPrompt})
	call := row.GetToolCall()
	switch {
	case it.SavedPath != "":
		call.ImagePath, call.Result = it.SavedPath, "Saved to "+it.SavedPath
	case it.Failure.Type == "usageLimitExceeded":
		call.Result = "The plan's limit on images is reached."
	case it.Status == "completed":
		call.Result = "Codex did not save the image on this computer."
	}
	return row
}

func toolRow(name string, input any) *pb.Row {
	encoded, _ := json.Marshal(input) // It came from JSON.
	return agent.ToolRow(&pb.ToolCall{Name: name, Input: agent.Text(encoded)})
}

func (it item) editRow() *pb.Row {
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
	return agent.FileChangeRow(change)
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

// output returns what Codex kept of a command's output, if the command ran.
func (it item) output() (text string, ran bool) {
	switch {
	case it.Type != "commandExecution", it.Status == "declined":
		return "", false
	case it.AggregatedOutput == nil:
		return "", it.ExitCode != nil
	default:
		return *it.AggregatedOutput, true
	}
}
