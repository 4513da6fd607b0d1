package claude

import (
	"cmp"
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

// A call is a use of a tool that has not finished. Most end with their result. One that
// goes to the background ends when it has both returned and its task has ended.
type call struct {
	run       *agent.Run
	key       string
	row       *pb.Row
	denied    bool
	succeeded bool
	thread    *agent.Run // set if it is a subagent
	countedID string     // of the subagent's latest response
	cancel    func()     // set if Homebase serves it
	capture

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
	opened := &call{run: run, key: use.ID, row: describeTool(use.Name, use.Input)}
	c.calls[use.ID] = opened
	var task struct{ Description, Prompt string }
	if use.Name == subagentTool && agent.Decode(use.Input, &task) {
		opened.delegate(task.Description, task.Prompt)
	}
	opened.put(agent.Open)
	if competitors := c.competitors(); len(competitors) > 1 {
		for _, call := range competitors {
			call.crowded = true
		}
	}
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
		return agent.ToolRow(&pb.ToolCall{Name: strings.TrimPrefix(name, toolPrefix), Input: agent.Text(rawInput)})
	}
	return agent.FileChangeRow(&pb.FileChange{Files: []*pb.FileDiff{file}})
}

func (c *conversation) toolResults(l *line) {
	for _, raw := range l.Message.Content {
		var result block
		agent.Decode(raw, &result)
		if call := c.calls[result.ToolUseID]; call != nil && result.Type == "tool_result" {
			outcome := l.ToolUseResult
			var text string
			if l.ParentToolUseID != "" && json.Unmarshal(result.Content, &text) == nil {
				outcome = c.outcomeInText(text)
			}
			c.closeCall(call, result, outcome)
		}
	}
}

func (c *conversation) closeCall(call *call, result block, outcome toolOutcome) {
	defer c.attachOnly() // One competitor fewer.
	call.succeeded = !result.IsError
	command := call.row.GetCommand()
	if tool := call.row.GetToolCall(); tool != nil {
		tool.Result = agent.ResultText(result.Content)
	}
	if subagent := call.row.GetSubagent(); subagent != nil && result.IsError {
		subagent.Result = agent.ResultText(result.Content)
	}
	if !result.IsError && (call.background || outcome.BackgroundTaskID != "") {
		call.returned = true
		call.put(agent.Background)
		if command != nil {
			c.attachNamed(call, cmp.Or(outcome.BackgroundTaskID, call.taskID))
		}
		c.closeTask(call)
		return
	}

	var text string
	_ = json.Unmarshal(result.Content, &text) // A command's failure is a plain string.
	state, printed := agent.Failed, commandResult{}
	switch {
	case !result.IsError:
		state = agent.Completed
		printed = commandResult{outcome.Stdout, true, outcome.PersistedOutputPath, outcome.PersistedOutputSize}
		if command != nil && outcome.ReturnCodeInterpretation == "" {
			command.ExitCode = new(int32(0))
		}
		for _, file := range call.row.GetFileChange().GetFiles() {
			outcome.describe(file)
		}
	case call.denied:
		state = agent.Denied
	case c.current != nil && c.current.stopping:
		state = agent.Interrupted
	case command != nil && strings.HasPrefix(text, exitHeading):
		command.ExitCode = exitCode(text)
		_, printed.text, _ = strings.Cut(text, "\n")
		printed.ran = true
	}
	c.endCall(call, state, printed)
}

// closeServerCall ends a call that the model's provider has served. Most of its results
// are objects, with a type of their own for an error.
func (c *conversation) closeServerCall(call *call, result block) {
	var object struct{ Type string }
	if json.Unmarshal(result.Content, &object) == nil {
		result.IsError = result.IsError || strings.HasSuffix(object.Type, "_error")
		result.Content, _ = json.Marshal(string(result.Content)) // A string always encodes.
	}
	c.closeCall(call, result, toolOutcome{})
}

func (c *conversation) endCall(call *call, state pb.RowState, printed commandResult) {
	delete(c.calls, call.key)
	if call.cancel != nil {
		call.cancel()
	}
	if call.thread != nil {
		c.endSteps(call.thread)
	}
	call.put(state)
	if call.row.GetCommand() != nil {
		c.finishOutput(call, printed)
	}
}

func (c *conversation) taskChanged(l *line) {
	if l.Subtype == "task_started" && l.TaskType == "local_agent" {
		c.subagentStarted(l)
	}
	call := cmp.Or(c.subagents[l.TaskID], c.calls[l.ToolUseID])
	switch {
	case call == nil:
		// The file of an unknown task must not be taken for another command's.
		if file := c.folder.byID(l.TaskID); file != nil {
			_ = file.Close()
		}
	case l.Subtype == "task_started":
		call.taskID, call.background = l.TaskID, l.IsBackgrounded
		if call.row.GetCommand() != nil {
			c.attachNamed(call, l.TaskID)
		}
	default:
		call.taskEnd = l
		c.closeTask(call)
	}
}

func (c *conversation) closeTask(call *call) {
	if !call.returned || call.taskEnd == nil || c.calls[call.key] == nil {
		return
	}
	if command := call.row.GetCommand(); command != nil {
		command.ExitCode = exitCode(call.taskEnd.Summary)
	}
	if tool := call.row.GetToolCall(); tool != nil {
		tool.Result = call.taskEnd.Summary
	}
	if subagent := call.row.GetSubagent(); subagent != nil && call.taskEnd.Summary != subagent.GetTitle() {
		subagent.Result = cmp.Or(subagent.GetResult(), call.taskEnd.Summary)
	}
	states := map[string]pb.RowState{"failed": agent.Failed, "stopped": agent.Interrupted}
	c.endCall(call, cmp.Or(states[call.taskEnd.Status], agent.Completed), commandResult{})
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
