package agentbridge

import (
	"context"

	"github.com/homebase/homebase/agentbridge/claude"
	"github.com/homebase/homebase/agentbridge/codex"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Survey finds the agents from this process, for when there is no mesh to ask.
func Survey(ctx context.Context) []*pb.AgentStatus {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	return []*pb.AgentStatus{codex.Survey(ctx), claude.Survey(ctx)}
}
