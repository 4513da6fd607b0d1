package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Short names for the states of a row.
const (
	Open        = pb.RowState_ROW_STATE_OPEN
	Background  = pb.RowState_ROW_STATE_BACKGROUND
	Completed   = pb.RowState_ROW_STATE_COMPLETED
	Failed      = pb.RowState_ROW_STATE_FAILED
	Denied      = pb.RowState_ROW_STATE_DENIED
	Interrupted = pb.RowState_ROW_STATE_INTERRUPTED
)

// UserRow returns the row of a message that Homebase did not send: one that was typed
// elsewhere, or what a subagent was told.
func UserRow(text string, steered bool) *pb.Row {
	return &pb.Row{Body: &pb.Row_UserMessage{UserMessage: &pb.UserMessage{Text: text, Steered: steered}}}
}

// MessageRow returns a row of the agent's text.
func MessageRow(text string) *pb.Row {
	return &pb.Row{Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: text}}}
}

// ReasoningRow returns a row of the agent's reasoning.
func ReasoningRow(text string) *pb.Row {
	return &pb.Row{Body: &pb.Row_Reasoning{Reasoning: &pb.Reasoning{Text: text}}}
}

// CommandRow returns the row of a command.
func CommandRow(command *pb.Command) *pb.Row { return &pb.Row{Body: &pb.Row_Command{Command: command}} }

// FileChangeRow returns the row of an edit.
func FileChangeRow(change *pb.FileChange) *pb.Row {
	return &pb.Row{Body: &pb.Row_FileChange{FileChange: change}}
}

// ToolRow returns the row of any other tool.
func ToolRow(call *pb.ToolCall) *pb.Row { return &pb.Row{Body: &pb.Row_ToolCall{ToolCall: call}} }

// UnknownRow returns a row for something that a newer agent reported.
func UnknownRow(name string, event []byte) *pb.Row {
	return &pb.Row{Body: &pb.Row_UnknownEvent{UnknownEvent: &pb.UnknownEvent{Name: name, Detail: Text(event)}}}
}

// NoticeRow returns the row of a remark.
func NoticeRow(text string) *pb.Row {
	return &pb.Row{Body: &pb.Row_Notice{Notice: &pb.Notice{Text: text}}}
}

// Text makes raw JSON fit for a protobuf string.
func Text(raw []byte) string { return strings.ToValidUTF8(strings.TrimSpace(string(raw)), "\uFFFD") }

// Decode reads as much of an agent's JSON as fits into, so that a field whose
// type a newer agent changed costs that field alone.
func Decode(raw []byte, into any) (ok bool) {
	err := json.Unmarshal(raw, into)
	_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mismatch
}

// Hunk returns a unified diff that replaces all of one text with another.
func Hunk(before, after string) string {
	var body strings.Builder
	span := func(sign, text string) string {
		count := 0
		for line := range strings.Lines(text) {
			body.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
			count++
		}
		return fmt.Sprintf("%s%d,%d", sign, min(1, count), count)
	}
	header := fmt.Sprintf("@@ %s %s @@\n", span("-", before), span("+", after))
	return header + body.String()
}

// Compacted is the notice that stands where a conversation was compacted.
const Compacted = "The conversation was compacted."

// Approval returns a request to allow what a row describes.
func Approval(row *pb.Row, reason string) *pb.Request {
	request := &pb.Request{Reason: reason}
	switch body := row.GetBody().(type) {
	case *pb.Row_Command:
		request.Subject = &pb.Request_Command{Command: body.Command}
	case *pb.Row_FileChange:
		request.Subject = &pb.Request_FileChange{FileChange: body.FileChange}
	case *pb.Row_ToolCall:
		request.Subject = &pb.Request_ToolCall{ToolCall: body.ToolCall}
	}
	return request
}
