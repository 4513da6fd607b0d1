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
	"github.com/homebase/homebase/agentbridge/registry"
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

// Adapters has the adapter of each agent that is served.
type Adapters map[pb.Agent]agent.Adapter

// An Env is what adapters are made from.
type Env struct {
	Launcher *child.Launcher
	Tools    *tools.Server
	Dir      home.Dir
}

func builtIn(env Env) Adapters {
	return Adapters{
		registry.Codex.ID:  codex.New(env.Launcher, env.Tools, env.Dir),
		registry.Claude.ID: claude.New(env.Launcher, env.Tools, env.Dir),
	}
}

// Serve runs the service until the context ends, and leaves no agent behind.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	return ServeAdapters(ctx, dir, listener, builtIn)
}

// ServeAdapters is Serve with the caller's own adapters.
func ServeAdapters(ctx context.Context, dir home.Dir, listener net.Listener, newAdapters func(Env) Adapters) error {
	events := journal.New(journalBytes)
	launcher, err := child.NewLauncher(dir.Data("agents"), events.AwaitRoom)
	if err != nil {
		return err
	}
	defer launcher.Close()
	mesh := rpc.NewMesh(dir)
	defer mesh.Close()
	toolServer := tools.New(mesh)
	toolServer.Events = events
	adapters := newAdapters(Env{launcher, toolServer, dir})
	runs := newRunner(events, pb.NewArtifactServiceClient(mesh), adapters)

	server := rpc.NewServer(dir)
	pb.RegisterBridgeServiceServer(server, &bridge{epoch: uuid.NewString(), adapters: adapters, events: events, runs: runs, tools: toolServer})
	pb.RegisterHistoryServiceServer(server, history{adapters})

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

func (a Adapters) of(id pb.Agent) (agent.Adapter, error) {
	adapter, ok := a[id]
	if !ok {
		return nil, fault.Invalid.New("There is no agent %s.", id)
	}
	return adapter, nil
}

// Survey finds the agents from this process, for when there is no mesh to ask.
func Survey(ctx context.Context) (statuses []*pb.AgentStatus) {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	for _, described := range registry.All() {
		statuses = append(statuses, child.Survey(ctx, described))
	}
	return statuses
}
