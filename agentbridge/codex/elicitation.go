package codex

import (
	"encoding/json"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/form"
)

// An elicitation is an MCP server's question, or Codex's own about using a server's tool.
type elicitation struct {
	ServerName, Mode, Message, URL string
	RequestedSchema                json.RawMessage
	Meta                           struct {
		ApprovalKind string          `json:"codex_approval_kind"`
		ToolParams   json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

func (p elicitation) isToolApproval() bool {
	var schema struct{ Properties map[string]json.RawMessage }
	agent.Decode(p.RequestedSchema, &schema)
	return p.Meta.ApprovalKind == "mcp_tool_call" && p.Mode == "form" && len(schema.Properties) == 0
}

func (p elicitation) toolApproval() question {
	request := agent.Approval(toolRow(p.ServerName, p.Meta.ToolParams), p.Message)
	return question{request, func(answer agent.Answer) any { return form.Result{Action: verdict(answer), Content: table{}} }}
}

// elicit needs s.mu held.
func (s *server) elicit(th *thread, m *message) {
	p := paramsOf[elicitation](m)
	full := th.root().spec.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_FULL
	switch {
	case full && p.Meta.ApprovalKind == "tool_suggestion": // Codex's own offer of a plugin, which the work can do without.
		s.respond(m, form.Declined())
	case !p.isToolApproval():
		asked := form.Elicitation{Server: p.ServerName, Mode: p.Mode, Message: p.Message, URL: p.URL, Schema: p.RequestedSchema}
		cancel := th.latest.run.Elicit(asked, func(result form.Result) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.respond(m, result)
		})
		s.requests[string(m.ID)] = openRequest{m.Params.ThreadID, cancel}
	case full:
		s.respond(m, p.toolApproval().result(agent.Answer{Decision: pb.Decision_DECISION_ALLOW}))
	default:
		s.ask(th, m, p.toolApproval())
	}
}
