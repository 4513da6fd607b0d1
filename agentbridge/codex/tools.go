package codex

import (
	"context"

	"github.com/homebase/homebase/agentbridge/tools"
)

// dynamicTools can be given only to a new thread, which keeps them for good.
func dynamicTools() (specs []object) {
	for _, tool := range tools.Definitions() {
		specs = append(specs, object{"type": "function", "name": tool.Name, "description": tool.Description, "inputSchema": tool.Schema})
	}
	return specs
}

// callTool needs s.mu held. The call ends with its turn.
func (s *server) callTool(th *thread, l *line) {
	ctx, cancel := context.WithCancel(context.Background())
	s.requests[string(l.ID)] = asking{l.Params.ThreadID, cancel}
	use := tools.Use{Name: l.Params.Tool, Input: l.Params.Arguments, Run: th.latest.run, Turn: th.root().spec}
	go func() {
		defer cancel()
		result, ok := s.tools.Call(ctx, use)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.requests, string(l.ID))
		s.respond(l.ID, object{"success": ok, "contentItems": []object{{"type": "inputText", "text": result}}})
	}()
}
