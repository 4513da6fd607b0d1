package codex

import (
	"context"
	"slices"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// An openRequest is one of Codex's that has no response yet.
type openRequest struct {
	threadID string
	cancel   func()
}

func paramsOf[Params any](m *message) Params {
	var whole struct{ Params Params }
	agent.Decode(m.raw, &whole)
	return whole.Params
}

// findAncestor returns the nearest of a thread's ancestors that we know, or nil.
func (s *server) findAncestor(threadID string) (th *thread) {
	for th == nil && threadID != "" {
		read, _ := threadRead.call(context.Background(), s, threadRef{threadID}) // A failure names no parent.
		threadID = read.Thread.ParentThreadID
		s.mu.Lock()
		th = s.threads[threadID]
		s.mu.Unlock()
	}
	return th
}

// The methods below need server.mu held.

func (s *server) handleRequest(m *message) {
	id, threadID := string(m.ID), m.Params.ThreadID
	s.withdraw(id) // A repeat takes the first one's place, which nothing could end otherwise.
	if th := s.threads[threadID]; th != nil || threadID == "" || s.stuck[threadID] {
		s.serve(th, m)
		return
	}
	// A thread that no parent has named still works for some session.
	s.requests[id] = openRequest{threadID, func() {}}
	go func() {
		th := s.findAncestor(threadID)
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, open := s.requests[id]; open && !s.process.Exited() {
			delete(s.requests, id)
			s.serve(th, m)
		}
	}()
}

// serve has a case for each request that we can answer.
func (s *server) serve(th *thread, m *message) {
	refusal := response{ID: m.ID, Error: &rpcError{methodNotFound, "Homebase cannot answer this request."}}
	if th == nil || th.latest == nil {
		s.process.Send(refusal)
		return
	}
	switch m.Method {
	case "item/commandExecution/requestApproval":
		s.approveCommand(th, m)
	case "item/fileChange/requestApproval":
		s.ask(th, m, paramsOf[editApproval](m).question(s.edits[m.Params.itemID()]))
	case "item/permissions/requestApproval":
		s.ask(th, m, paramsOf[permissionsApproval](m).question())
	case "item/tool/requestUserInput":
		s.ask(th, m, paramsOf[questionnaire](m).question())
	case "mcpServer/elicitation/request":
		s.elicit(th, m)
	case "item/tool/call":
		s.callTool(th, m)
	default:
		th.latest.run.Unknown(m.Method, m.raw)
		s.process.Send(refusal)
	}
}

// approveCommand refuses in full mode, where Codex asks only about a command that it
// thinks dangerous, unless an administrator has imposed another policy. A decline would
// tell the model that the user said no.
func (s *server) approveCommand(th *thread, m *message) {
	mode := th.root().spec.GetPermissionMode()
	if mode != pb.PermissionMode_PERMISSION_MODE_FULL || !isOnlyElicitations(th.root().settings.ApprovalPolicy) {
		s.ask(th, m, paramsOf[commandApproval](m).question(mode))
		return
	}
	const why = "Codex runs such a command only with approval, which full mode does not ask for, so it was refused."
	th.latest.run.Notice(why)
	s.process.Send(response{ID: m.ID, Error: &rpcError{methodNotFound, why}})
}

// ask puts a question to the user, unless the session's rules already allow it.
func (s *server) ask(th *thread, m *message, q question) {
	root := th.root()
	if root.spec.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_PLAN {
		q.request.AlwaysRules = nil // A plan changes nothing unasked.
	}
	// Codex's own acceptForSession lasts only as long as its process.
	rules := q.request.GetAlwaysRules()
	if len(rules) > 0 && !slices.ContainsFunc(rules, func(rule string) bool { return !slices.Contains(root.rules, rule) }) {
		s.respond(m, q.result(agent.Answer{Decision: pb.Decision_DECISION_ALLOW}))
		return
	}
	cancel := th.latest.run.Ask(q.request, func(answer agent.Answer) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if answer.Always() {
			root.rules = slices.Concat(root.rules, rules)
		}
		s.respond(m, q.result(answer))
	})
	s.requests[string(m.ID)] = openRequest{m.Params.ThreadID, cancel}
}

// callTool passes a call of a dynamic tool to the MCP server. The call ends with its turn.
func (s *server) callTool(th *thread, m *message) {
	ctx, cancel := context.WithCancel(context.Background())
	s.requests[string(m.ID)] = openRequest{m.Params.ThreadID, cancel}
	caller := tools.Caller{Run: th.latest.run, Spec: th.root().spec}
	go func() {
		defer cancel()
		call := paramsOf[toolCall](m)
		result := s.tools.CallTool(ctx, caller, tools.Call{Name: call.Tool, Arguments: call.Arguments})
		for i := range result.Content {
			result.Content[i].Type = "inputText"
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.respond(m, toolResult{!result.IsError, result.Content})
	}()
}

func (s *server) respond(m *message, result any) {
	delete(s.requests, string(m.ID))
	s.process.Send(response{ID: m.ID, Result: result})
}

// withdraw ends a request without a response, if it is open.
func (s *server) withdraw(id string) {
	if open, found := s.requests[id]; found {
		open.cancel()
		delete(s.requests, id)
	}
}

func (s *server) withdrawAll(threadID string) {
	for id, open := range s.requests {
		if open.threadID == threadID {
			s.withdraw(id)
		}
	}
}
