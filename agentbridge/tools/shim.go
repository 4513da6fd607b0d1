package tools

import (
	"context"
	"encoding/json"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Catalogue is the Server, as the Codex adapter names it.
type Catalogue = Server

// A Definition is a Tool for the Codex adapter.
type Definition struct {
	Name, Description string
	Schema            Schema
}

// A Use is a Caller and its Call.
type Use struct {
	Name  string
	Input json.RawMessage
	Run   *agent.Run
	Turn  *pb.RunSpec
}

// Definitions is List for the Codex adapter.
func Definitions() (all []Definition) {
	for _, tool := range List() {
		all = append(all, Definition{tool.Name, tool.Description, tool.InputSchema})
	}
	return all
}

// Call is CallTool for the Codex adapter.
func (s *Server) Call(ctx context.Context, u Use) (string, bool) {
	result := s.CallTool(ctx, Caller{Run: u.Run, Spec: u.Turn}, Call{u.Name, u.Input})
	return result.Content[0].Text, !result.IsError
}
