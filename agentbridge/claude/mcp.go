package claude

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/tools"
)

// Claude gets Homebase's tools from an MCP server that it reaches through its
// control requests.
const (
	toolServer = "homebase"
	toolPrefix = "mcp__" + toolServer + "__"

	methodNotFound = -32601
)

type mcpMessage struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ProtocolVersion, Name string
		Arguments             json.RawMessage
		Meta                  struct {
			ToolUseID string `json:"claudecode/toolUseId"`
		} `json:"_meta"`
	}
}

// serveMCP needs c.mu held, as does callTool. Claude wants a reply even to a
// notification.
func (c *conversation) serveMCP(requestID string, message mcpMessage) {
	reply := func(field string, value object) {
		c.respond(requestID, object{"mcp_response": object{"jsonrpc": "2.0", "id": message.ID, field: value}})
	}
	switch {
	case message.ID == nil:
		message.ID = []byte("0")
		reply("result", object{})
	case message.Method == "initialize":
		reply("result", object{
			"protocolVersion": message.Params.ProtocolVersion, "capabilities": object{"tools": object{}},
			"serverInfo": object{"name": toolServer, "version": "1"},
		})
	case message.Method == "tools/list":
		var listed []object
		for _, tool := range tools.Definitions() {
			listed = append(listed, object{
				"name": tool.Name, "description": tool.Description, "inputSchema": tool.Schema,
				"_meta": object{"anthropic/alwaysLoad": true}, // Or the model would have to search for them.
				// None changes anything, and Claude's plan mode would ask about each.
				"annotations": object{"readOnlyHint": true},
			})
		}
		reply("result", object{"tools": listed})
	case message.Method == "tools/call" && c.nearestRun() != nil:
		c.callTool(requestID, message, func(text string, ok bool) {
			reply("result", object{"isError": !ok, "content": []object{{"type": "text", "text": text}}})
		})
	default:
		reply("error", object{"code": methodNotFound, "message": "Homebase does not know this method."})
	}
}

func (c *conversation) callTool(requestID string, message mcpMessage, done func(text string, ok bool)) {
	ctx, cancel := context.WithCancel(context.Background())
	c.requests[requestID] = cancel
	toolUseID := message.Params.Meta.ToolUseID
	if call := c.calls[toolUseID]; call != nil {
		call.cancel = cancel
	}
	rules := c.settings.Effective.Permissions
	use := tools.Use{Name: message.Params.Name, Input: message.Params.Arguments, Run: c.runOf(toolUseID), Turn: c.spec, Deny: rules.Deny, Ask: rules.Ask}
	go func() {
		defer cancel()
		text, ok := c.tools.Call(ctx, use)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.requests, requestID)
		done(text, ok)
	}()
}

// runOf returns the reporter of whoever uses a tool, which may be a subagent.
func (c *conversation) runOf(toolUseID string) (run *agent.Run) {
	if call := c.calls[toolUseID]; call != nil {
		run = call.run
	}
	return cmp.Or(run, c.nearestRun())
}
