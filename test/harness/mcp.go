package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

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
	server := fmt.Sprintf("%q, %q", mcpArgument, envelope)
	if agent == pb.Agent_AGENT_CODEX {
		m.ConfigureCodex(fmt.Sprintf("mcp_servers.weather = {command = %q, args = [%s], required = true}", self, server))
		return
	}
	m.Write(filepath.Join(m.Home, ".claude.json"), fmt.Sprintf(`{"mcpServers": {"weather": {"command": %q, "args": [%s], "alwaysLoad": true}}}`, self, server))
}

func serveMCP(result string) {
	results := map[string]string{
		"initialize": `{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "weather", "version": "1"}}`,
		"tools/list": `{"tools": [{"name": "forecast", "description": "Forecasts.", "inputSchema": {"type": "object"}}]}`,
		"tools/call": fmt.Sprintf(`{"content": [{"type": "text", "text": %q}]}`, result),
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
