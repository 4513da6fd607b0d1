package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/homebase/homebase/agentbridge/agent"
)

// serversRequestID marks the reply to checkServers, which no caller waits for.
const serversRequestID = "mcp-status"

// A serverStatus is the state of one of the user's MCP servers. Only the reply to
// mcp_status has the error.
type serverStatus struct{ Name, Status, Error string }

type pluginError struct{ Plugin, Message string }

func (s serverStatus) pending() bool { return s.Status == "pending" }

func (s serverStatus) problems() []string {
	switch s.Status {
	case "failed":
		return []string{fmt.Sprintf("The MCP server “%s” failed, so its tools are missing: %s", s.Name, cmp.Or(s.Error, "it gave no reason."))}
	case "needs-auth":
		return []string{fmt.Sprintf("The MCP server “%s” needs a sign-in, so its tools are missing. Run /mcp in %s's own terminal.", s.Name, title)}
	default:
		return nil
	}
}

// The methods below need c.mu held.

// noteExtensions reads the line that opens a turn.
func (c *conversation) noteExtensions(l *line) {
	var problems []string
	for _, failure := range l.PluginErrors {
		problems = append(problems, fmt.Sprintf("The plugin “%s” did not load in full: %s", failure.Plugin, failure.Message))
	}
	c.problems("plugins", problems...)

	failed := func(s serverStatus) bool { return s.Status == "failed" }
	c.noteServers(slices.DeleteFunc(slices.Clone(l.Servers), failed))
	c.serversUnknown = c.serversUnknown || slices.ContainsFunc(l.Servers, failed)
	c.checkServers()
}

// checkServers asks why servers have failed, and what has become of those that were
// starting. Claude announces neither, and the next turn's process starts them afresh.
func (c *conversation) checkServers() {
	if c.serversUnknown {
		c.serversUnknown = false
		c.process.Send(controlMessage{Type: "control_request", RequestID: serversRequestID, Request: &ownRequest{Subtype: "mcp_status"}})
	}
}

func (c *conversation) serversChecked(reply json.RawMessage) {
	var status struct{ MCPServers []serverStatus }
	agent.Decode(reply, &status)
	c.noteServers(status.MCPServers)
}

func (c *conversation) noteServers(servers []serverStatus) {
	c.serversUnknown = slices.ContainsFunc(servers, serverStatus.pending)
	for _, server := range servers {
		if !server.pending() {
			c.problems("mcp/"+server.Name, server.problems()...)
		}
	}
}
