// Package outbox is the service that owns sessions, their queues, runs and
// timelines. It knows agents only by their capabilities.
package outbox

import (
	"context"
	"net"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/outbox/drain"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/janitor"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/worktrees"
)

const (
	// storeLag is how long a caller waits to see what another service does for it.
	storeLag = 2 * time.Second

	startScanTimeout = time.Minute
	listScanTimeout  = time.Second
)

const database = "appdata.db"

// Check reads all of the service's database.
func Check(ctx context.Context, dir home.Dir) error {
	return store.Check(ctx, dir.Data(database))
}

// Serve runs the service until the context ends.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	db, err := store.Open(ctx, dir.Data(database))
	if err != nil {
		return err
	}
	defer db.Close()
	mesh := rpc.NewMesh(dir)
	defer mesh.Close()
	bridge, artifacts := pb.NewBridgeServiceClient(mesh), pb.NewArtifactServiceClient(mesh)
	trees := worktrees.Worktrees{Store: db, Projects: pb.NewProjectServiceClient(mesh)}
	importer := &history.Importer{Store: db, History: pb.NewHistoryServiceClient(mesh)}
	modes := &modes{store: db, bridge: bridge}

	var working sync.WaitGroup
	defer working.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	working.Go(func() { (&drain.Drain{Store: db, Bridge: bridge, Worktrees: trees, Importer: importer}).Run(ctx) })
	working.Go(func() { modes.applyStored(ctx) })
	working.Go(func() { trees.TryScan(ctx, startScanTimeout) })
	working.Go(func() { janitor.New(db, mesh).Run(ctx) })

	server := rpc.NewServer(dir)
	pb.RegisterSessionServiceServer(server, sessions{db, bridge, trees, modes})
	pb.RegisterTerminalServiceServer(server, terminal{sessions{db, bridge, trees, modes}, importer})
	pb.RegisterProfileServiceServer(server, profiles{db, bridge, trees, dir.Profiles()})
	pb.RegisterOutboxServiceServer(server, queue{db, pb.NewAttachmentServiceClient(mesh)})
	pb.RegisterTimelineServiceServer(server, timeline{db})
	pb.RegisterRunServiceServer(server, runs{db, bridge})
	pb.RegisterOutputServiceServer(server, outputs{db, artifacts, importer.History})
	return rpc.Serve(ctx, server, listener)
}

// awaitStored lets a caller read its own write. The effect is certain by now, so
// giving up is no failure.
func awaitStored(ctx context.Context, db *store.Store, sessionID string, stored func() (bool, error)) {
	ctx, cancel := context.WithTimeout(ctx, storeLag)
	defer cancel()
	_ = db.Watch(ctx, sessionID, stored)
}
