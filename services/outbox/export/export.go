// Package export writes a timeline as Markdown.
package export

import (
	"cmp"
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Page returns the next part of a timeline's document.
func Page(tx *store.Tx, request *pb.ExportSessionRequest) (*pb.ExportSessionResponse, error) {
	var after int64
	if err := paging.Parse(request.GetPageToken(), &after); err != nil {
		return nil, err
	}
	owner, err := session.Get(tx, request.GetAppSessionId())
	if err != nil {
		return nil, err
	}
	rows, more, err := timeline.After(tx, timeline.ID{SessionID: owner.GetId(), ThreadID: request.GetThreadId()}, after)
	if err != nil {
		return nil, err
	}

	var d document
	agent := word(owner.GetAgent(), "AGENT_")
	if after == 0 {
		d.block("# " + inline(cmp.Or(owner.GetTitle(), "Untitled session")))
		d.block(fmt.Sprintf("%s in %s, %s", agent, inline(owner.GetProjectDirectory()),
			owner.GetCreatedAt().AsTime().Local().Format("2006-01-02 15:04")))
	}
	for _, row := range rows {
		d.row(row)
		if row.GetUserMessage() != nil {
			d.block("## " + agent)
		}
	}
	page := &pb.ExportSessionResponse{Markdown: d.String()}
	if more {
		page.NextPageToken = paging.Token(rows[len(rows)-1].GetPosition())
	}
	return page, nil
}

func (d *document) row(row *pb.Row) {
	switch body := row.GetBody().(type) {
	case *pb.Row_UserMessage:
		d.block("## You")
		d.quote(body.UserMessage.GetText())
		for _, attachment := range body.UserMessage.GetAttachments() {
			d.aside("Attached: " + attachment.GetName())
		}
	case *pb.Row_AgentMessage:
		d.prose(body.AgentMessage.GetText())
	case *pb.Row_Command:
		d.code("sh", body.Command.GetCommandLine())
		if code := body.Command.GetExitCode(); code != 0 {
			d.aside(fmt.Sprint("Exit code ", code))
			return
		}
	case *pb.Row_FileChange:
		for _, file := range body.FileChange.GetFiles() {
			d.aside(word(file.GetKind(), "FILE_CHANGE_KIND_") + " " + file.GetPath())
			d.code("diff", file.GetDiff())
			if file.GetTruncated() {
				d.aside("Only the start of this diff is shown.")
			}
		}
	case *pb.Row_ToolCall:
		d.aside("Tool: " + body.ToolCall.GetName())
		d.code("json", body.ToolCall.GetInput())
	case *pb.Row_Subagent:
		d.aside("Subagent: " + body.Subagent.GetTitle())
		d.quote(body.Subagent.GetResult())
	case *pb.Row_Request:
		d.request(body.Request)
		return
	case *pb.Row_Document:
		d.aside("Document: " + body.Document.GetPath())
	case *pb.Row_Notification:
		d.aside(body.Notification.GetText())
	case *pb.Row_Notice:
		d.aside(body.Notice.GetText())
	case *pb.Row_RunEnd:
		d.aside(body.RunEnd.GetMessage())
	default:
		return
	}
	if row.GetState() != pb.RowState_ROW_STATE_COMPLETED {
		d.aside(word(row.GetState(), "ROW_STATE_"))
	}
}

// outcomes are what an MCP server was told.
var outcomes = map[pb.Decision]string{
	pb.Decision_DECISION_UNSPECIFIED:  "Not answered",
	pb.Decision_DECISION_ALLOW:        "Accepted",
	pb.Decision_DECISION_ALLOW_ALWAYS: "Accepted",
	pb.Decision_DECISION_DENY:         "Declined",
	pb.Decision_DECISION_CANCEL:       "Cancelled",
}

func (d *document) request(request *pb.Request) {
	d.prose(request.GetPlan().GetText())
	asked := request.GetQuestionnaire().GetElicitation()
	if asked != nil {
		d.aside("The MCP server " + asked.GetServer() + " asks: " + asked.GetMessage())
		d.code("", asked.GetUrl())
	}
	for _, question := range request.GetQuestionnaire().GetQuestions() {
		d.aside(question.GetText())
		d.quote(request.GetAnswers()[question.GetId()])
	}
	if asked != nil {
		d.aside(outcomes[request.GetDecision()])
	}
}

// word turns ROW_STATE_FAILED into Failed.
func word(value fmt.Stringer, prefix string) string {
	name := strings.TrimPrefix(value.String(), prefix)
	return name[:1] + strings.ToLower(name[1:])
}
