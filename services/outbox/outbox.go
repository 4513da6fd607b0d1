// Package outbox is the service that owns sessions, their queues, runs and
// timelines. It knows agents only by their capabilities.
package outbox

import (
	"context"
	"net"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/outbox/drain"
	"github.com/homebase/homebase/services/outbox/store"
)

// Serve runs the service until the context ends.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	db, err := store.Open(ctx, dir.Data("appdata.db"))
	if err != nil {
		return err
	}
	defer db.Close()
	mesh := rpc.NewMesh(dir)
	defer mesh.Close()
	bridge, projects := pb.NewBridgeServiceClient(mesh), pb.NewProjectServiceClient(mesh)

	var draining sync.WaitGroup
	defer draining.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	draining.Go(func() { (&drain.Drain{Store: db, Bridge: bridge, Projects: projects}).Run(ctx) })

	server := rpc.NewServer()
	pb.RegisterSessionServiceServer(server, sessions{db, bridge, projects})
	pb.RegisterOutboxServiceServer(server, queue{db})
	pb.RegisterTimelineServiceServer(server, timeline{db})
	pb.RegisterRunServiceServer(server, runs{db, bridge})
	return rpc.Serve(ctx, server, listener)
}
