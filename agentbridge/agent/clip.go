package agent

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// previewBytes keeps timeline pages small. It does not apply to an open request:
// the user must be able to read all that they allow.
const previewBytes = 8 << 10

const (
	// maxTextBytes keeps any one event within what gRPC carries. An event that did
	// not fit would block all that come after it.
	maxTextBytes = 16 << 20
	// maxRequestBytes is more than anyone could read before saying yes.
	maxRequestBytes = 4 << 20
)

// clip cuts a row down to a preview. If that loses anything, it returns the whole.
func clip(row *pb.Row) (whole string) {
	switch body := row.GetBody().(type) {
	case *pb.Row_FileChange:
		return clipChange(body.FileChange)
	case *pb.Row_ToolCall:
		return clipCall(body.ToolCall)
	case *pb.Row_UnknownEvent:
		clipText(&body.UnknownEvent.Detail, previewBytes)
	case *pb.Row_AgentMessage:
		clipMarked(&body.AgentMessage.Text)
	case *pb.Row_Reasoning:
		clipMarked(&body.Reasoning.Text)
	case *pb.Row_Command:
		clipMarked(&body.Command.CommandLine)
	case *pb.Row_UserMessage:
		clipMarked(&body.UserMessage.Text)
	case *pb.Row_Subagent:
		clipText(&body.Subagent.Title, titleBytes)
		clipText(&body.Subagent.Prompt, previewBytes)
		clipText(&body.Subagent.Result, previewBytes)
	case *pb.Row_Notice:
		clipText(&body.Notice.Text, previewBytes)
	case *pb.Row_Request:
		// The step's own row keeps the whole.
		if change := body.Request.GetFileChange(); change != nil && row.GetState() != Open {
			clipChange(change)
		}
	}
	return ""
}

// showable drops from a request what is not needed to judge it, and reports
// whether the rest can be shown.
func showable(request *pb.Request) bool {
	for _, file := range request.GetFileChange().GetFiles() {
		if file.GetKind() == pb.FileChangeKind_FILE_CHANGE_KIND_DELETE {
			file.Truncated = clipText(&file.Diff, previewBytes)
		}
	}
	return proto.Size(request) <= maxRequestBytes
}

func clipChange(change *pb.FileChange) (patch string) {
	size := 0
	for _, file := range change.GetFiles() {
		size += len(file.GetDiff())
	}
	if size <= previewBytes {
		return ""
	}
	patch = api.Patch(change)
	room := previewBytes
	for _, file := range change.GetFiles() {
		file.Truncated = clipText(&file.Diff, room) || file.GetTruncated()
		room -= len(file.GetDiff())
	}
	return patch
}

func clipCall(call *pb.ToolCall) (whole string) {
	input, whole := call.GetInput(), call.GetResult()
	inputClipped := clipText(&call.Input, previewBytes)
	resultClipped := clipText(&call.Result, previewBytes)
	call.Truncated = call.GetTruncated() || inputClipped || resultClipped
	switch {
	case inputClipped:
		return input + "\n\n" + whole
	case call.GetTruncated():
		return whole
	default:
		return ""
	}
}

// clipMarked is for a text that has no field in which to say that it was cut.
func clipMarked(text *string) {
	if clipText(text, maxTextBytes) {
		*text += fmt.Sprintf("\n\n[Cut at %d MiB.]", maxTextBytes>>20)
	}
}

func clipText(text *string, limit int) (clipped bool) {
	if len(*text) <= limit {
		return false
	}
	*text = strings.Clone(strings.ToValidUTF8((*text)[:limit], ""))
	return true
}
