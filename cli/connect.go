package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
)

// connected makes the body of a command that needs a running mesh.
func (a *app) connected(body func(ctx context.Context, c *client, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return a.withClient(command.Context(), func(c *client) error { return body(command.Context(), c, args) })
	}
}

// starting is connected for a command that starts the mesh if need be.
func (a *app) starting(body func(ctx context.Context, c *client, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := a.ensureMesh(command.Context()); err != nil {
			return err
		}
		return a.connected(body)(command, args)
	}
}

// onSession completes a command whose first argument names a session.
func (a *app) onSession(command *cobra.Command, body func(ctx context.Context, c *client, session *pb.Session, rest []string) error) *cobra.Command {
	command.ValidArgsFunction = a.completeSession
	command.RunE = a.connected(func(ctx context.Context, c *client, args []string) error {
		session, err := c.session(ctx, args[0])
		if err != nil {
			return err
		}
		return body(ctx, c, session, args[1:])
	})
	return command
}

func (a *app) withClient(ctx context.Context, body func(*client) error) error {
	if a.remote != "" {
		return a.withRemote(body)
	}
	return a.withMesh(ctx, func(c *client) error {
		if !a.json { // Then standard error holds JSON alone.
			a.noticeUpgrade(ctx)
		}
		return body(c)
	})
}

func (a *app) withMesh(ctx context.Context, body func(*client) error) error {
	if err := a.dir.CheckSockets(); err != nil {
		return err
	}
	if !supervisor.Running(ctx, a.dir) {
		return a.notRunning()
	}
	mesh := rpc.NewMesh(a.dir)
	defer mesh.Close()
	return body(a.newClient(mesh))
}

func (a *app) notRunning() error {
	return fault.Unavailable.Because(reason.NotRunning, "Homebase is not running. Start it with `%s up --detach`.", a.self)
}
