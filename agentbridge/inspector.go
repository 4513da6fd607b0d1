package agentbridge

import (
	"context"
	"sync"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

const inspectTimeout = 30 * time.Second

// inspector implements AgentService.
type inspector struct{ adapters map[pb.Agent]agent.Adapter }

func (i inspector) ListAgents(ctx context.Context, _ *pb.ListAgentsRequest) (*pb.ListAgentsResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	agents := declared(i.adapters)
	var inspecting sync.WaitGroup
	for _, status := range agents {
		inspecting.Go(func() {
			if err := i.adapters[status.GetAgent()].Inspect(ctx, status); err != nil {
				status.Problem = fault.From(err).Message
			}
		})
	}
	inspecting.Wait()
	return &pb.ListAgentsResponse{Agents: agents}, nil
}
