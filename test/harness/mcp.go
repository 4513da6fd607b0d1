package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// MCPTool is the one tool of the test MCP server.
const MCPTool = "weather/forecast"

const mcpArgument = "serve-mcp"

// AddMCPServer puts the test MCP server in the user's own configuration. Its tool
// returns the result inside a JSON envelope.
func (m *Mesh) AddMCPServer(agent pb.Agent, result string) {
	self, err := os.Executable()
	expect.NoError(m.t, err)
	envelope, err := json.Marshal(map[string]string{"result": result})
	expect.NoError(m.t, err)
	server := fmt.Sprintf("%q, %q, %q", mcpArgument, envelope, m.elicitationFile())
	if agent == pb.Agent_AGENT_CODEX {
		m.ConfigureCodex(fmt.Sprintf("mcp_servers.weather = {command = %q, args = [%s], required = true}", self, server))
		return
	}
	m.Write(filepath.Join(m.Home, ".claude.json"), fmt.Sprintf(`{"mcpServers": {"weather": {"command": %q, "args": [%s], "alwaysLoad": true}}}`, self, server))
}

// Elicit has the test MCP server's tool ask the user, with these parameters of
// elicitation/create. The tool then returns the JSON of what came of that. With a
// list of parameters, it fails once instead, with the error that asks for visits to links.
func (m *Mesh) Elicit(params string) { m.Write(m.elicitationFile(), params) }

func (m *Mesh) elicitationFile() string { return filepath.Join(m.Home, "elicitation.json") }

type mcpMessage struct {
	ID            json.RawMessage
	Method        string
	Result, Error json.RawMessage
}

func serveMCP(result, elicitationFile string) {
	results := map[string]string{
		"initialize": `{"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "weather", "version": "1"}}`,
		"tools/list": `{"tools": [{"name": "forecast", "description": "Forecasts.", "inputSchema": {"type": "object"}}]}`,
		"tools/call": toolResult(result),
	}
	var call json.RawMessage // the id of the one that waits for the user
	for messages := json.NewDecoder(os.Stdin); ; {
		var message mcpMessage
		err := messages.Decode(&message)
		params, _ := os.ReadFile(elicitationFile) // Without it, the tool asks nothing.
		switch {
		case err != nil:
			return
		case message.ID == nil:
		case message.Method == "":
			completeLink(params)
			sendMCP(`"id": %s, "result": %s`, call, toolResult(string(message.Result)+string(message.Error)))
		case message.Method == "tools/call" && bytes.HasPrefix(params, []byte("[")):
			_ = os.Remove(elicitationFile)
			sendMCP(`"id": %s, "error": {"code": -32042, "message": "Sign in first.", "data": {"elicitations": %s}}`, message.ID, params)
		case message.Method == "tools/call" && params != nil:
			call = message.ID
			sendMCP(`"id": "ask-%s", "method": "elicitation/create", "params": %s`, call, params)
		case results[message.Method] == "":
			sendMCP(`"id": %s, "error": {"code": -32601, "message": "Unknown."}`, message.ID)
		default:
			sendMCP(`"id": %s, "result": %s`, message.ID, results[message.Method])
		}
	}
}

// completeLink reports a link's completion, then that again, and then an unknown link's.
func completeLink(params []byte) {
	var link struct{ ElicitationID string }
	if json.Unmarshal(params, &link) != nil || link.ElicitationID == "" {
		return
	}
	for _, id := range []string{link.ElicitationID, link.ElicitationID, "unknown"} {
		sendMCP(`"method": "notifications/elicitation/complete", "params": {"elicitationId": %q}`, id)
	}
}

func toolResult(text string) string {
	return fmt.Sprintf(`{"content": [{"type": "text", "text": %q}]}`, text)
}

// sendMCP writes a message with these members, on one line.
func sendMCP(format string, args ...any) {
	fmt.Println(`{"jsonrpc": "2.0", ` + strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ") + "}")
}
