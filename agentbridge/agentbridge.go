// Package agentbridge is the service that runs the agents. It turns what each
// says into one stream of events, and is the only code that knows their
// protocols.
package agentbridge

import (
	"context"
	"net"
	"time"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/claude"
	"github.com/homebase/homebase/agentbridge/codex"
	"github.com/homebase/homebase/agentbridge/journal"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
)

const (
	journalBytes = 16 << 20
	// lastEventsTimeout is how long a stopping bridge waits for outbox.
	lastEventsTimeout = time.Second
)

// Serve runs the service until the context ends, and leaves no agent behind.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	events := journal.New(journalBytes)
	launcher, err := child.NewLauncher(dir.Data("agents"), events.AwaitRoom)
	if err != nil {
		return err
	}
	defer launcher.Close()
	mesh := rpc.NewMesh(dir)
	defer mesh.Close()
	catalogue := tools.New(mesh)
	codexAdapter := codex.New(launcher, catalogue, dir)
	adapters := adapters{
		pb.Agent_AGENT_CODEX:  codexAdapter,
		pb.Agent_AGENT_CLAUDE: claude.New(launcher, catalogue, dir),
	}
	runs := newRunner(events, pb.NewArtifactServiceClient(mesh), adapters)

	server := rpc.NewServer(dir)
	pb.RegisterBridgeServiceServer(server, &bridge{epoch: uuid.NewString(), adapters: adapters, events: events, runs: runs, tools: catalogue})
	pb.RegisterHistoryServiceServer(server, history{byAgent[agent.History]{
		pb.Agent_AGENT_CODEX:  codexAdapter,
		pb.Agent_AGENT_CLAUDE: claude.NewHistory(),
	}})

	// The server outlives the agents, to tell outbox how their runs ended.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	defer context.AfterFunc(ctx, func() {
		defer stopServing()
		events.Lift()
		runs.close(launcher.Close)
		lastEvents, cancel := context.WithTimeout(serving, lastEventsTimeout)
		defer cancel()
		_ = events.AwaitEmpty(lastEvents)
	})()
	return rpc.Serve(serving, server, listener)
}

// A byAgent holds something for each kind of agent.
type byAgent[T any] map[pb.Agent]T

type adapters = byAgent[agent.Adapter]

func (b byAgent[T]) of(target *pb.AgentTarget) (T, error) {
	found, ok := b[target.GetAgent()]
	if !ok {
		return found, fault.Invalid.New("There is no agent %s.", target.GetAgent())
	}
	return found, nil
}
