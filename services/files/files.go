// Package files is the service that knows the user's projects and worktrees.
package files

import (
	"context"
	"net"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/files/project"
)

// Serve runs the service until the context ends.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	projects, err := project.Open(ctx, dir.Data("files.db"))
	if err != nil {
		return err
	}
	defer projects.Close()

	server := rpc.NewServer()
	pb.RegisterProjectServiceServer(server, projects)
	return rpc.Serve(ctx, server, listener)
}
