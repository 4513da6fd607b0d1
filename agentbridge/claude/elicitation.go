package claude

import (
	"encoding/json"
	"fmt"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/internal/form"
)

// A link names a page that an MCP server has asked the user to visit.
type link struct {
	Server string `json:"mcp_server_name"`
	ID     string `json:"elicitation_id"`
}

// An elicitation is an MCP server's question. Claude does not say which call it belongs to.
type elicitation struct {
	link
	Mode, Message, URL string
	Schema             json.RawMessage `json:"requested_schema"`
}

// The methods below need c.mu held.

func (c *conversation) elicit(run *agent.Run, requestID string, raw []byte) {
	var whole struct{ Request elicitation }
	agent.Decode(raw, &whole)
	e := whole.Request
	if e.ID != "" {
		c.links[e.link] = true
	}
	asked := form.Elicitation{Server: e.Server, Mode: e.Mode, Message: e.Message, URL: e.URL, Schema: e.Schema}
	c.requests[requestID] = run.Elicit(asked, func(result form.Result) {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.requests, requestID)
		c.respond(requestID, result)
	})
}

// completeLink passes on a server's word that the user has finished on its page. MCP has
// a client ignore that for a link that is unknown or already complete.
func (c *conversation) completeLink(raw []byte) {
	var completed link
	agent.Decode(raw, &completed)
	if c.links[completed] {
		delete(c.links, completed)
		c.notice(fmt.Sprintf("The MCP server %s says that you have finished on its page.", completed.Server))
	}
}
