package e2e_test

import (
	"testing"

	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestCodexsFullModeUsesAnMCPToolUnasked(t *testing.T) {
	m := harness.Start(t)
	m.ConfigureCodex("features.tool_call_mcp_elicitation = false")
	m.AddMCPServer(codex, "Sunny.")
	s := m.NewSession(codex, harness.Full)
	s.Play(model.Step{MCPTool: harness.MCPTool})
}
