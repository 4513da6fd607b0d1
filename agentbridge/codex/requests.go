package codex

import (
	"context"
	"slices"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

const methodNotFound = -32601

// asking is a request of Codex's that has not been answered.
type asking struct {
	threadID string
	withdraw func()
}

// serve answers a request of Codex's, which waits until we do. It needs s.mu
// held, as do the other methods here but owner.
func (s *server) serve(l *line, raw []byte) {
	if th := s.threads[l.Params.ThreadID]; th != nil || l.Params.ThreadID == "" || s.stuck[l.Params.ThreadID] {
		s.serveFor(th, l, raw)
		return
	}
	// A thread that no parent has named still works for some session.
	id := string(l.ID)
	s.requests[id] = asking{l.Params.ThreadID, func() {}}
	go func() {
		th := s.owner(l.Params.ThreadID)
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, open := s.requests[id]; open && !s.process.Exited() {
			delete(s.requests, id)
			s.serveFor(th, l, raw)
		}
	}()
}

func (s *server) owner(threadID string) *thread {
	for threadID != "" {
		saved, err := s.readThread(context.Background(), threadID)
		if err != nil {
			return nil
		}
		threadID = saved.ParentThreadID
		s.mu.Lock()
		th := s.threads[threadID]
		s.mu.Unlock()
		if th != nil {
			return th
		}
	}
	return nil
}

func (s *server) serveFor(th *thread, l *line, raw []byte) {
	refuse := func() {
		s.process.Send(object{"id": l.ID, "error": object{"code": methodNotFound, "message": "Homebase cannot answer this request."}})
	}
	if th == nil || th.latest == nil {
		refuse()
		return
	}
	p, run, root := &l.Params, th.latest.run, th.root()
	mode := root.spec.GetPermissionMode()
	var q question
	switch l.Method {
	case "item/commandExecution/requestApproval":
		q = commandApproval(p, mode)
	case "item/fileChange/requestApproval":
		q = editApproval(p, s.edits[itemID{p.ThreadID, p.TurnID, p.ItemID}])
	case "item/permissions/requestApproval":
		q = permissionsApproval(p)
	case "item/tool/requestUserInput":
		q = questionnaire(p)
	case "item/tool/call":
		s.callTool(th, l)
		return
	case "mcpServer/elicitation/request":
		if p.Mode != "form" || len(p.RequestedSchema.Properties) > 0 {
			run.Notice(agent.FormDeclined)
			s.respond(l.ID, object{"action": "decline"})
			return
		}
		q = toolApproval(p)
	default:
		run.Unknown(l.Method, raw)
		refuse()
		return
	}

	if mode == pb.PermissionMode_PERMISSION_MODE_PLAN {
		q.request.AlwaysRules = nil // A plan changes nothing unasked.
	}
	// Codex's own acceptForSession lasts only as long as its process.
	rules := q.request.GetAlwaysRules()
	if len(rules) > 0 && !slices.ContainsFunc(rules, func(rule string) bool { return !slices.Contains(root.rules, rule) }) {
		s.respond(l.ID, q.reply(agent.Answer{Decision: pb.Decision_DECISION_ALLOW}))
		return
	}
	s.requests[string(l.ID)] = asking{p.ThreadID, run.Ask(q.request, func(answer agent.Answer) {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.requests, string(l.ID))
		if answer.Always() {
			root.rules = slices.Concat(root.rules, rules)
		}
		s.respond(l.ID, q.reply(answer))
	})}
}

func (s *server) withdraw(match func(id string, request asking) bool) {
	for id, request := range s.requests {
		if match(id, request) {
			request.withdraw()
			delete(s.requests, id)
		}
	}
}
