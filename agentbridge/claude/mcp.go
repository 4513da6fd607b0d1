package claude

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/tools"
)

// toolPrefix begins the names under which Claude knows Homebase's tools.
const toolPrefix = "mcp__" + tools.ServerName + "__"

type mcpReply struct {
	Response *tools.Response `json:"mcp_response"`
}

// carryMCP takes a message from a control request to the tools' server, and brings back
// its response. It needs c.mu held.
func (c *conversation) carryMCP(requestID string, request tools.Request) {
	if !request.IsCall() {
		response := c.tools.Handle(context.Background(), tools.Caller{}, request)
		if response == nil { // Claude wants a reply even to a notification.
			response = tools.NewResponse(json.RawMessage("0"), struct{}{})
		}
		c.respond(requestID, mcpReply{response})
		return
	}

	var meta struct {
		ToolUseID string `json:"claudecode/toolUseId"`
	}
	agent.Decode(request.Params.Meta, &meta)
	ctx, cancel := context.WithCancel(context.Background())
	c.requests[requestID] = cancel
	if call := c.calls[meta.ToolUseID]; call != nil {
		call.cancel = cancel
	}
	rules := c.settings.Effective.Permissions
	caller := tools.Caller{Run: c.runOf(meta.ToolUseID), Spec: c.spec, Deny: rules.Deny, Ask: rules.Ask}
	go func() {
		defer cancel()
		response := c.tools.Handle(ctx, caller, request)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.requests, requestID)
		c.respond(requestID, mcpReply{response})
	}()
}

// runOf returns the reporter of whoever uses a tool, which may be a subagent.
func (c *conversation) runOf(toolUseID string) (run *agent.Run) {
	if call := c.calls[toolUseID]; call != nil {
		run = call.run
	}
	return cmp.Or(run, c.nearestRun())
}
