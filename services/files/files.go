// Package files is the service that knows the user's projects, and reads their
// worktrees.
package files

import (
	"context"
	"net"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/media"
	"github.com/homebase/homebase/services/files/project"
)

// Serve runs the service until the context ends.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	projects, err := project.Open(ctx, dir.Data("files.db"))
	if err != nil {
		return err
	}
	defer projects.Close()
	renditions, err := media.NewCache(dir.Data("renditions"), media.CacheBytes)
	if err != nil {
		return err
	}
	files := &reader{projects: projects, secrets: confine.SecretsOf(dir), renditions: renditions, emptyRepository: dir.Data("empty.git")}
	if err := git.MakeEmpty(files.emptyRepository); err != nil {
		return err
	}

	server := rpc.NewServer()
	pb.RegisterProjectServiceServer(server, projects)
	pb.RegisterFileServiceServer(server, files)
	return rpc.Serve(ctx, server, listener)
}
