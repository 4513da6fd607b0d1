package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// The tools that are questions to the user. Their requests are their rows.
const (
	questionTool = "AskUserQuestion"
	planTool     = "ExitPlanMode"
)

// exitCodePattern matches the start of a failed command's result, and the end of
// a background command's summary.
var exitCodePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\AExit code (\d+)|exit code (\d+)\)?\z`)
})

// A call is a use of a tool that has not finished.
type call struct {
	run    *agent.Run
	key    string
	row    *pb.Row
	denied bool

	// A background task's end may come before or after the call's result.
	taskID     string
	background bool
	returned   bool
	taskEnd    *line
}

func (c *call) put(state pb.RowState) { c.run.Put(c.key, state, c.row) }

func (c *conversation) openCall(run *agent.Run, use block) {
	if use.Name == questionTool || use.Name == planTool {
		return
	}
	c.calls[use.ID] = &call{run: run, key: use.ID, row: describeTool(use.Name, use.Input)}
	c.calls[use.ID].put(agent.Open)
}

func describeTool(name string, rawInput json.RawMessage) *pb.Row {
	var input struct {
		Command, Content string
		FilePath         string `json:"file_path"`
		OldString        string `json:"old_string"`
		NewString        string `json:"new_string"`
	}
	agent.Decode(rawInput, &input)
	file := &pb.FileDiff{Path: input.FilePath, Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE}
	switch name {
	case "Bash":
		return agent.CommandRow(&pb.Command{CommandLine: input.Command})
	case "Edit":
		file.Diff = agent.Hunk(input.OldString, input.NewString)
	case "Write":
		file.Diff = agent.Hunk("", input.Content)
		if _, err := os.Lstat(input.FilePath); err != nil {
			file.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_ADD
		}
	default:
		return agent.ToolRow(&pb.ToolCall{Name: name, Input: agent.Text(rawInput)})
	}
	return agent.FileChangeRow(&pb.FileChange{Files: []*pb.FileDiff{file}})
}

func (c *conversation) toolResults(l *line) {
	for _, raw := range l.Message.Content {
		var result block
		agent.Decode(raw, &result)
		if call := c.calls[result.ToolUseID]; call != nil && result.Type == "tool_result" {
			c.closeCall(call, result, l.ToolUseResult)
		}
	}
}

func (c *conversation) closeCall(call *call, result block, outcome toolOutcome) {
	text := resultText(result.Content)
	if tool := call.row.GetToolCall(); tool != nil {
		tool.Result = text
	}
	if !result.IsError && (call.background || outcome.BackgroundTaskID != "") {
		call.returned = true
		call.put(agent.Background)
		c.closeTask(call)
		return
	}

	delete(c.calls, call.key)
	command := call.row.GetCommand()
	switch {
	case !result.IsError:
		if command != nil && outcome.ReturnCodeInterpretation == "" {
			command.ExitCode = new(int32(0))
		}
		for _, file := range call.row.GetFileChange().GetFiles() {
			outcome.describe(file)
		}
		call.put(agent.Completed)
	case call.denied:
		call.put(agent.Denied)
	case c.current != nil && c.current.stopping:
		call.put(agent.Interrupted)
	default:
		if command != nil && strings.HasPrefix(text, "Exit code ") {
			command.ExitCode = exitCode(text)
		}
		call.put(agent.Failed)
	}
}

func (c *conversation) taskChanged(l *line) {
	call := c.calls[l.ToolUseID]
	switch {
	case call == nil:
	case l.Subtype == "task_started":
		call.taskID, call.background = l.TaskID, l.IsBackgrounded
	default:
		call.taskEnd = l
		c.closeTask(call)
	}
}

func (c *conversation) closeTask(call *call) {
	if !call.returned || call.taskEnd == nil {
		return
	}
	delete(c.calls, call.key)
	if command := call.row.GetCommand(); command != nil {
		command.ExitCode = exitCode(call.taskEnd.Summary)
	}
	if tool := call.row.GetToolCall(); tool != nil {
		tool.Result = call.taskEnd.Summary
	}
	switch call.taskEnd.Status {
	case "failed":
		call.put(agent.Failed)
	case "stopped":
		call.put(agent.Interrupted)
	default:
		call.put(agent.Completed)
	}
}

func exitCode(text string) *int32 {
	match := exitCodePattern().FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	code, err := strconv.ParseInt(match[1]+match[2], 10, 32)
	if err != nil {
		return nil
	}
	return new(int32(code))
}

// describe replaces what the model asked for with what happened to the file.
func (o toolOutcome) describe(file *pb.FileDiff) {
	if o.Type == "create" {
		file.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_ADD
		return
	}
	var diff strings.Builder
	for _, hunk := range o.StructuredPatch {
		fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n%s\n", hunk.OldStart, hunk.OldLines, hunk.NewStart, hunk.NewLines, strings.Join(hunk.Lines, "\n"))
	}
	if diff.Len() > 0 {
		file.Diff = diff.String()
	}
}

// resultText reads a result's content, which is a string or a list of blocks.
func resultText(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text
	}
	var blocks []block
	agent.Decode(content, &blocks)
	parts := make([]string, len(blocks))
	for i, b := range blocks {
		switch b.Type {
		case "text":
			parts[i] = b.Text
		case "tool_reference":
			parts[i] = b.ToolName
		default:
			parts[i] = "[" + b.Type + "]"
		}
	}
	return strings.Join(parts, "\n")
}
