// Package outbox is the service that owns sessions, their queues, turns and timelines.
// It knows agents only by their capabilities.
//
// This package has the handlers. Each subject's rules and SQL are in a package of its own,
// and all of them share the transaction of package store.
package outbox

import (
	"context"
	"net"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/keyed"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/outbox/drain"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/janitor"
	"github.com/homebase/homebase/services/outbox/start"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
	"github.com/homebase/homebase/services/outbox/turn"
	"github.com/homebase/homebase/services/outbox/worktrees"
)

const (
	database = "appdata.db"

	// storeLag is how long a caller waits to see what another service does for it.
	storeLag = 2 * time.Second

	startScanTimeout = time.Minute
	listScanTimeout  = time.Second
)

// A service implements all of outbox's gRPC services. The protos document its methods.
type service struct {
	db       *store.DB
	profiles string // the folder of those that Homebase makes

	bridge      pb.BridgeServiceClient
	artifacts   pb.ArtifactServiceClient
	attachments pb.AttachmentServiceClient

	drain     *drain.Drain
	importer  *history.Importer
	starter   *start.Starter
	watchers  *timeline.Watchers
	worktrees worktrees.Worktrees

	// changingMode has agentbridge hear of a session's modes in the order they were stored.
	changingMode keyed.Mutex[string]
}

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
	if err := turn.Backfill(ctx, db); err != nil {
		return err
	}
	mesh := rpc.NewMesh(dir)
	defer mesh.Close()
	s := &service{
		db: db, profiles: dir.Profiles(),
		bridge: pb.NewBridgeServiceClient(mesh), artifacts: pb.NewArtifactServiceClient(mesh), attachments: pb.NewAttachmentServiceClient(mesh),
		importer:  &history.Importer{DB: db, History: pb.NewHistoryServiceClient(mesh)},
		watchers:  &timeline.Watchers{DB: db},
		worktrees: worktrees.Worktrees{DB: db, Projects: pb.NewProjectServiceClient(mesh)},
	}
	s.drain = &drain.Drain{DB: db, Bridge: s.bridge, Worktrees: s.worktrees, Importer: s.importer}
	s.starter = &start.Starter{DB: db, Worktrees: s.worktrees, Checkouts: pb.NewWorktreeServiceClient(mesh)}

	var working sync.WaitGroup
	defer working.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	working.Go(func() { s.drain.Run(ctx) })
	working.Go(func() { s.starter.Run(ctx) })
	working.Go(func() { s.applyStoredModes(ctx) })
	working.Go(func() { s.worktrees.TryScan(ctx, startScanTimeout) })
	working.Go(func() { janitor.New(db, mesh).Run(ctx) })

	server := rpc.NewServer(dir)
	pb.RegisterSessionServiceServer(server, s)
	pb.RegisterTerminalServiceServer(server, s)
	pb.RegisterProfileServiceServer(server, s)
	pb.RegisterOutboxServiceServer(server, s)
	pb.RegisterTimelineServiceServer(server, s)
	pb.RegisterTurnServiceServer(server, s)
	pb.RegisterRunServiceServer(server, s)
	pb.RegisterOutputServiceServer(server, s)
	return rpc.Serve(ctx, server, listener)
}

// awaitStored lets a caller read its own write. The effect is certain by now, so
// giving up is no failure.
func (s *service) awaitStored(ctx context.Context, sessionID string, stored func() (bool, error)) {
	ctx, cancel := context.WithTimeout(ctx, storeLag)
	defer cancel()
	_ = store.Watch(ctx, &s.db.Changes, sessionID, stored)
}
