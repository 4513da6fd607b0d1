// Package files is the service that knows the user's projects, and creates and
// reads their worktrees.
package files

import (
	"context"
	"embed"
	"fmt"
	"net"
	"runtime"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/services/files/consent"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/media"
	"github.com/homebase/homebase/services/files/project"
	"github.com/homebase/homebase/services/files/setup"
	"github.com/homebase/homebase/services/files/worktree"
)

//go:embed migrations
var schema embed.FS

const database = "files.db"

// Check reads all of the service's database.
func Check(ctx context.Context, dir home.Dir) error {
	return sqlite.Check(ctx, dir.Data(database), schema)
}

// Serve runs the service until the context ends.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	db, err := sqlite.Open(ctx, dir.Data(database), schema)
	if err != nil {
		return err
	}
	defer db.Close()
	projects := project.NewRegistry(db, dir, consent.For(runtime.GOOS))
	setups := setup.NewRunner(db)
	defer setups.Close()
	renditions, err := media.NewCache(dir.Data("renditions"), media.CacheBytes)
	if err != nil {
		return err
	}
	files := &reader{projects: projects, secrets: confine.SecretsOf(dir), renditions: renditions, emptyRepository: dir.Data("empty.git")}
	if err := git.MakeEmpty(files.emptyRepository); err != nil {
		return fmt.Errorf("create the empty repository: %w", err)
	}

	worktrees := &worktree.Service{DB: db, Projects: projects, Setups: setups}
	go worktrees.FinishInterrupted(ctx) // Nothing waits for it: a checkout ends with this process.

	server := rpc.NewServer(dir)
	pb.RegisterProjectServiceServer(server, projects)
	pb.RegisterWorktreeServiceServer(server, worktrees)
	pb.RegisterFileServiceServer(server, files)
	pb.RegisterRenditionServiceServer(server, renditions)
	return rpc.Serve(ctx, server, listener)
}
