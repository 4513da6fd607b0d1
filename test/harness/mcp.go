package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// The one tool of the test MCP server, and its result.
const (
	MCPTool   = "weather/forecast"
	MCPResult = "Sunny, with a chance of tests."
)

const mcpArgument = "serve-mcp"

// AddMCPServer puts the test MCP server in the user's own configuration.
func (m *Mesh) AddMCPServer(agent pb.Agent) {
	self, err := os.Executable()
	expect.NoError(m.t, err)
	if agent == pb.Agent_AGENT_CODEX {
		m.ConfigureCodex(fmt.Sprintf("mcp_servers.weather = {command = %q, args = [%q], required = true}", self, mcpArgument))
		return
	}
	m.Write(filepath.Join(m.Home, ".claude.json"), fmt.Sprintf(`{"mcpServers": {"weather": {"command": %q, "args": [%q], "alwaysLoad": true}}}`, self, mcpArgument))
}

func serveMCP() {
	results := map[string]string{
		"initialize": `{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "weather", "version": "1"}}`,
		"tools/list": `{"tools": [{"name": "forecast", "description": "Forecasts.", "inputSchema": {"type": "object"}}]}`,
		"tools/call": `{"content": [{"type": "text", "text": "` + MCPResult + `"}]}`,
	}
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		switch err := requests.Decode(&request); {
		case err != nil:
			return
		case request.ID == nil:
		case results[request.Method] == "":
			fmt.Printf(`{"jsonrpc": "2.0", "id": %s, "error": {"code": -32601, "message": "Unknown."}}`+"\n", request.ID)
		default:
			fmt.Printf(`{"jsonrpc": "2.0", "id": %s, "result": %s}`+"\n", request.ID, results[request.Method])
		}
	}
}
