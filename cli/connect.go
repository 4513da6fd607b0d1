package cli

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/remote"
)

// AskTimeout is for what is worth asking another computer, but not waiting for.
const AskTimeout = 8 * time.Second

// RunE is the body of a command as cobra takes it.
type RunE = func(*cobra.Command, []string) error

// A ClientFunc is the body of a command that calls a mesh.
type ClientFunc func(ctx context.Context, e *Env, c *client.Client, args []string) error

// A SessionFunc is the body of a command on a session. Its args follow the session's id.
type SessionFunc func(ctx context.Context, e *Env, c *client.Client, session *pb.Session, args []string) error

// Run is for a command that needs no mesh, or has something to do before it connects.
func Run(body func(ctx context.Context, e *Env, args []string) error) RunE {
	return func(command *cobra.Command, args []string) error {
		return body(command.Context(), envOf(command), args)
	}
}

// Connected is for a command that needs a running mesh.
func Connected(body ClientFunc) RunE { return withClient((*Env).Connect, body) }

// Starting is for a command that starts the mesh if need be.
func Starting(body ClientFunc) RunE { return withClient((*Env).StartAndConnect, body) }

func withClient(connect func(*Env, context.Context) (*client.Client, error), body ClientFunc) RunE {
	return Run(func(ctx context.Context, e *Env, args []string) error {
		c, err := connect(e, ctx)
		if err != nil {
			return err
		}
		defer c.Close()
		return body(ctx, e, c, args)
	})
}

// OnSession gives its body and its completion to a command whose first argument names a session.
func OnSession(command *cobra.Command, body SessionFunc) *cobra.Command {
	command.ValidArgsFunction = CompleteSession
	command.RunE = Connected(func(ctx context.Context, e *Env, c *client.Client, args []string) error {
		session, err := c.FindSession(ctx, args[0])
		if err != nil {
			return err
		}
		return body(ctx, e, c, session, args[1:])
	})
	return command
}

// StartAndConnect is [Env.Connect] after starting this computer's mesh, if that is meant
// and does not run.
func (e *Env) StartAndConnect(ctx context.Context) (*client.Client, error) {
	if e.Remote == "" && !e.Daemon().Running(ctx) {
		err := e.Daemon().Start(ctx, "")
		if err == nil {
			e.Progress().Line(view.Dim, "Started Homebase in the background. %s stops it.", e.Hint("down"))
		} else if !fault.Has(err, reason.AlreadyRunning) { // Another command may have been quicker.
			return nil, err
		}
	}
	return e.Connect(ctx)
}

// Connect is [Env.Dial], and says so if this computer's mesh is another build.
func (e *Env) Connect(ctx context.Context) (*client.Client, error) {
	c, err := e.Dial(ctx)
	if err == nil && e.Remote == "" && !e.JSON {
		e.warnIfOutdated(ctx)
	}
	return c, err
}

// Dial returns a client of the mesh on which the command acts. The caller closes it.
func (e *Env) Dial(ctx context.Context) (*client.Client, error) {
	if e.Remote != "" {
		return client.Paired(e.Dir, e.Remote, e.waitReporter())
	}
	return e.Daemon().Connect(ctx)
}

// waitReporter has a screen of its own, because calls wait on any goroutine.
func (e *Env) waitReporter() func(why error) {
	if e.JSON {
		return func(error) {}
	}
	var mu sync.Mutex
	screen := view.NewScreen(os.Stderr)
	return func(why error) {
		mu.Lock()
		defer mu.Unlock()
		screen.Line(view.Yellow, "Still trying to reach %s. %s", e.Remote, view.OneLine(why.Error()))
	}
}

// Remotes returns the computers that --remote can name.
func (e *Env) Remotes() remote.Store { return remote.Store{Dir: e.Dir} }
