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
