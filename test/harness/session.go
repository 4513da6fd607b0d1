package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/model"
)

// Short names for the permission modes and decisions.
const (
	Ask          = pb.PermissionMode_PERMISSION_MODE_ASK
	Plan         = pb.PermissionMode_PERMISSION_MODE_PLAN
	AcceptEdits  = pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS
	Full         = pb.PermissionMode_PERMISSION_MODE_FULL
	AgentDefault = pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT

	Allow  = pb.Decision_DECISION_ALLOW
	Always = pb.Decision_DECISION_ALLOW_ALWAYS
	Deny   = pb.Decision_DECISION_DENY
)

// A Session is a session in the mesh's project.
type Session struct {
	m  *Client
	ID string
	// ThreadID chooses a subagent's timeline.
	ThreadID string
}

// NewSession creates a session.
func (c *Client) NewSession(agent pb.Agent, mode pb.PermissionMode) *Session {
	c.t.Helper()
	created, err := c.CreateSession(c.Ctx, &pb.CreateSessionRequest{ProjectDirectory: c.Project, Agent: agent, PermissionMode: mode})
	expect.NoError(c.t, err)
	return c.Session(created.GetSession().GetId())
}

// Session returns a session that exists.
func (c *Client) Session(id string) *Session { return &Session{m: c, ID: id} }

// AwaitSubagent returns the session with the timeline of its latest subagent.
func (s *Session) AwaitSubagent() *Session {
	s.m.t.Helper()
	thread := &Session{m: s.m, ID: s.ID}
	expect.Eventually(s.m.t, "a subagent", func() bool {
		for _, row := range s.Rows() {
			thread.ThreadID = cmp.Or(row.GetSubagent().GetThreadId(), thread.ThreadID)
		}
		return thread.ThreadID != ""
	})
	return thread
}

// Get returns the session as it is now.
func (s *Session) Get() *pb.Session {
	s.m.t.Helper()
	got, err := s.m.GetSession(s.m.Ctx, &pb.GetSessionRequest{AppSessionId: s.ID})
	expect.NoError(s.m.t, err)
	return got.GetSession()
}

// Update changes the session's settings.
func (s *Session) Update(request *pb.UpdateSessionRequest) {
	s.m.t.Helper()
	request.AppSessionId = s.ID
	_, err := s.m.UpdateSession(s.m.Ctx, request)
	expect.NoError(s.m.t, err)
}

// Submit queues a text and returns the message's id.
func (s *Session) Submit(text string) string {
	s.m.t.Helper()
	submitted, err := s.m.Submit(s.m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: text})
	expect.NoError(s.m.t, err)
	return submitted.GetReceipt().GetMessageId()
}

// Send queues a prompt that makes the model take these steps, and returns it.
func (s *Session) Send(steps ...model.Step) (prompt string) {
	s.m.t.Helper()
	prompt = s.m.Model.Script(steps...)
	s.Submit(prompt)
	return prompt
}

// Steer is Send for a prompt that joins the run in progress.
func (s *Session) Steer(steps ...model.Step) (prompt string) {
	s.m.t.Helper()
	prompt = s.m.Model.Script(steps...)
	_, err := s.m.Submit(s.m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: prompt, SendMode: pb.SendMode_SEND_MODE_STEER})
	expect.NoError(s.m.t, err)
	return prompt
}

// Play is Send for a turn that must succeed without asking anything.
func (s *Session) Play(steps ...model.Step) (prompt string) {
	s.m.t.Helper()
	prompt = s.Send(steps...)
	s.AwaitSuccess()
	return prompt
}

// AwaitRest returns the session once it is idle or waits for the user.
func (s *Session) AwaitRest() (session *pb.Session) {
	s.m.t.Helper()
	expect.Eventually(s.m.t, "the session to stop running", func() bool {
		session = s.Get()
		return session.GetState() != pb.SessionState_SESSION_STATE_RUNNING
	})
	return session
}

// AwaitEnd returns how the last run ended, once the session is idle.
func (s *Session) AwaitEnd() *pb.RunEnd {
	s.m.t.Helper()
	session := s.AwaitRest()
	if session.GetState() != pb.SessionState_SESSION_STATE_IDLE {
		s.m.t.Fatalf("the session asks %v", session.GetPendingRequests())
	}
	return session.GetLastRunEnd()
}

// AwaitSuccess returns once the session is idle after a run that succeeded.
func (s *Session) AwaitSuccess() {
	s.m.t.Helper()
	if end := s.AwaitEnd(); end.GetOutcome() != pb.RunOutcome_RUN_OUTCOME_SUCCEEDED {
		s.m.t.Fatalf("the run ended with %v; timeline: %q", end, s.Outline())
	}
}

// AwaitRequest returns the request that the run must come to.
func (s *Session) AwaitRequest() *pb.Request {
	s.m.t.Helper()
	pending := s.AwaitRest().GetPendingRequests()
	if len(pending) == 0 {
		s.m.t.Fatalf("nothing was asked; timeline: %q", s.Outline())
	}
	return pending[0]
}

// Answer answers the next request and returns it.
func (s *Session) Answer(decision pb.Decision) *pb.Request {
	s.m.t.Helper()
	request := s.AwaitRequest()
	_, err := s.m.Respond(s.m.Ctx, &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: decision})
	expect.NoError(s.m.t, err)
	expect.Eventually(s.m.t, "the answer to be stored", func() bool {
		return !slices.ContainsFunc(s.Get().GetPendingRequests(), func(r *pb.Request) bool { return r.GetId() == request.GetId() })
	})
	return request
}

// Stop interrupts the active run.
func (s *Session) Stop() {
	s.m.t.Helper()
	_, err := s.m.Interrupt(s.m.Ctx, &pb.InterruptRequest{AppSessionId: s.ID, RunId: s.Get().GetActiveRun().GetId()})
	expect.NoError(s.m.t, err)
}

// Resume releases the queue.
func (s *Session) Resume() {
	s.m.t.Helper()
	_, err := s.m.ResumeQueue(s.m.Ctx, &pb.ResumeQueueRequest{AppSessionId: s.ID})
	expect.NoError(s.m.t, err)
}

// Queue returns the undelivered messages, each as "STATE text".
func (s *Session) Queue() (queue []string) {
	s.m.t.Helper()
	listed, err := s.m.ListMessages(s.m.Ctx, &pb.ListMessagesRequest{AppSessionId: s.ID})
	expect.NoError(s.m.t, err)
	for _, message := range listed.GetMessages() {
		queue = append(queue, strings.TrimPrefix(message.GetState().String(), "MESSAGE_STATE_")+" "+message.GetText())
	}
	return queue
}

// Rows returns the timeline.
func (s *Session) Rows() []*pb.Row {
	s.m.t.Helper()
	page, err := s.m.ListRows(s.m.Ctx, &pb.ListRowsRequest{AppSessionId: s.ID, ThreadId: s.ThreadID, PageSize: 1000})
	expect.NoError(s.m.t, err)
	return page.GetRows()
}

// Outline returns the timeline with a line for each row, such as
// "command(FAILED) make → 2". A completed row shows no state.
func (s *Session) Outline() (lines []string) {
	s.m.t.Helper()
	for _, row := range s.Rows() {
		kind, detail := describe(row)
		if row.GetState() != pb.RowState_ROW_STATE_COMPLETED {
			kind += "(" + strings.TrimPrefix(row.GetState().String(), "ROW_STATE_") + ")"
		}
		lines = append(lines, strings.TrimSpace(kind+" "+detail))
	}
	return lines
}

// AwaitRow returns once the outline has this line.
func (s *Session) AwaitRow(line string) {
	s.m.t.Helper()
	var outline []string
	defer func() {
		if !slices.Contains(outline, line) {
			s.m.t.Logf("timeline: %q", outline)
		}
	}()
	expect.Eventually(s.m.t, "the row "+line, func() bool {
		outline = s.Outline()
		return slices.Contains(outline, line)
	})
}

func describe(row *pb.Row) (kind, detail string) {
	switch body := row.GetBody().(type) {
	case *pb.Row_UserMessage:
		if body.UserMessage.GetSteered() {
			return "steer", body.UserMessage.GetText()
		}
		return "user", body.UserMessage.GetText()
	case *pb.Row_AgentMessage:
		return "agent", body.AgentMessage.GetText()
	case *pb.Row_Reasoning:
		return "reasoning", body.Reasoning.GetText()
	case *pb.Row_Command:
		if body.Command.ExitCode != nil {
			return "command", fmt.Sprint(body.Command.GetCommandLine(), " → ", body.Command.GetExitCode())
		}
		return "command", body.Command.GetCommandLine()
	case *pb.Row_FileChange:
		return "edit", ""
	case *pb.Row_ToolCall:
		return "tool", body.ToolCall.GetResult()
	case *pb.Row_Request:
		return "request", ""
	case *pb.Row_Notice:
		return "notice", body.Notice.GetText()
	case *pb.Row_Subagent:
		return "subagent", body.Subagent.GetResult()
	case *pb.Row_Document:
		return "document", body.Document.GetPath()
	case *pb.Row_Notification:
		return "notification", body.Notification.GetText()
	case *pb.Row_RunEnd:
		return "end", body.RunEnd.GetReason()
	default:
		return "unknown", row.GetUnknownEvent().GetName()
	}
}
