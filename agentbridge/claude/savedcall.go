package claude

import (
	"cmp"
	"encoding/json"
	"html"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/claude/transcript"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A savedCall is a use of a tool, with all that a transcript says became of it.
type savedCall struct {
	transcript.Call
	in                          openTranscript
	tool                        string
	input, content              transcript.Value
	failed, denied, interrupted bool
	shellCommand                string // if the user ran it
	// outcome is empty in a subagent's transcript.
	outcome transcript.Object
	// text is the result as the model got it, and report the news of the end of
	// background work.
	text, report string
}

func (t openTranscript) readCall(use *transcript.Line, lines transcript.Call) (*savedCall, error) {
	block := use.Block(lines.ID)
	call := &savedCall{Call: lines, in: t, tool: block.Get("name").String(), input: block.Get("input")}
	if use.Kind == transcript.ShellCommand {
		call.shellCommand = strings.TrimPrefix(use.Typed(), "!")
	}
	if lines.Result != transcript.None {
		line, err := t.Line(lines.Result)
		if err != nil {
			return nil, err
		}
		call.readResult(line)
	}
	if lines.End != transcript.None {
		line, err := t.Line(lines.End)
		if err != nil {
			return nil, err
		}
		call.report = line.Notifications()[lines.ID]
	}
	return call, nil
}

func (c *savedCall) readResult(line *transcript.Line) {
	if c.shellCommand != "" {
		stdout, stderr := transcript.Tag(line.Text(), "bash-stdout"), transcript.Tag(line.Text(), "bash-stderr")
		if stdout != "" && stderr != "" {
			stdout += "\n"
		}
		c.text = html.UnescapeString(stdout + stderr)
		return
	}
	result := line.Block(c.ID)
	c.content = result.Get("content")
	c.failed = result.Get("is_error").Bool()
	c.outcome = line.Get("toolUseResult").Object()
	c.text = c.content.String()
	if !c.content.IsString() {
		c.text = agent.ResultText(json.RawMessage(c.content))
	}
	c.interrupted = c.outcome.Get("interrupted").Bool() || line.Get("toolCallEnded").IsString()
	c.denied = line.Get("toolDenialKind").IsString() && !c.interrupted
}

func (c *savedCall) isCommand() bool { return c.tool == "Bash" || c.shellCommand != "" }

func (c *savedCall) delegates() bool { return c.tool == subagentTool || c.tool == "Task" }

// inBackground reports whether the result says only that the work has begun.
func (c *savedCall) inBackground() bool {
	return c.report != "" || c.outcome.Get("backgroundTaskId").IsString() ||
		c.isCommand() && strings.HasPrefix(c.text, "Command ") && strings.Contains(c.text, ". Output is being written to: ") ||
		!c.isCommand() && strings.HasPrefix(c.text, "Async agent launched")
}

// state counts work as interrupted if the transcript does not have its end.
func (c *savedCall) state() pb.RowState {
	switch {
	case c.denied:
		return agent.Denied
	case c.interrupted, c.Result == transcript.None:
		return agent.Interrupted
	case c.failed:
		return agent.Failed
	case c.inBackground():
		states := map[string]pb.RowState{"completed": agent.Completed, "failed": agent.Failed}
		return cmp.Or(states[transcript.Tag(c.report, "status")], agent.Interrupted)
	default:
		return agent.Completed
	}
}

func (c *savedCall) row() *pb.Row {
	if c.shellCommand != "" {
		return agent.CommandRow(&pb.Command{CommandLine: c.shellCommand})
	}
	row := describeTool(c.tool, json.RawMessage(c.input))
	if command := row.GetCommand(); command != nil {
		command.ExitCode = c.exitCode()
	}
	if tool := row.GetToolCall(); tool != nil {
		tool.Result = cmp.Or(transcript.Tag(c.report, "summary"), c.resultText())
	}
	for _, file := range row.GetFileChange().GetFiles() {
		// Whether the file exists now says nothing of then.
		file.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE
		if strings.HasPrefix(c.text, "File created") {
			file.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_ADD
		}
		var outcome toolOutcome
		agent.Decode(c.outcome.Get("structuredPatch"), &outcome.StructuredPatch)
		outcome.describe(file)
	}
	return row
}

// resultText spares a plain text, as nearly all are, a second decoding.
func (c *savedCall) resultText() string {
	if c.content.IsString() && strings.HasPrefix(strings.TrimSpace(c.text), "{") {
		return agent.ResultText(json.RawMessage(c.content))
	}
	return c.text
}

func (c *savedCall) exitCode() *int32 {
	switch {
	case c.inBackground():
		return exitCode(transcript.Tag(c.report, "summary"))
	case c.failed && strings.HasPrefix(c.text, exitHeading):
		heading, _, _ := strings.Cut(c.text, "\n")
		return exitCode(heading)
	case c.state() == agent.Completed && !c.outcome.Get("returnCodeInterpretation").IsString():
		return new(int32(0))
	default:
		return nil
	}
}

// source names the call by the line with its result, or else by its own.
func (c *savedCall) source() *pb.ProtocolOutput {
	return &pb.ProtocolOutput{ThreadId: c.in.id, TurnId: c.in.UUID(max(c.Result, c.Use)), ItemId: c.ID, UpdatedAtOrdinal: 1}
}
