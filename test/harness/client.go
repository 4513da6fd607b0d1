package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

// A Client is a test's way into a world and into its mesh, however that is run.
type Client struct {
	*rig.World
	t   *testing.T
	Ctx context.Context

	// Connect sets these.
	Conn grpc.ClientConnInterface
	api.Clients
}

// NewClient returns one that is not connected yet, and removes the world when the
// test ends.
func NewClient(t *testing.T, world *rig.World) *Client {
	ctx, cancel := context.WithTimeout(t.Context(), 2*expect.Patience)
	t.Cleanup(cancel)
	t.Cleanup(func() { expect.NoError(t, world.Close()) })
	return &Client{World: world, t: t, Ctx: ctx}
}

// Connect makes the clients, once the mesh listens.
func (c *Client) Connect() {
	conn := rpc.NewMesh(c.Dir())
	c.t.Cleanup(func() { _ = conn.Close() })
	c.Conn, c.Clients = conn, api.NewClients(conn)
}

// Sleep is a command that runs until it is killed, and that Sleeping finds.
const Sleep = "sleep 600"

// AwaitSleeping returns once so many Sleep commands run.
func (c *Client) AwaitSleeping(count int) {
	c.t.Helper()
	expect.Eventually(c.t, fmt.Sprint(count, " sleeping commands"), func() bool { return len(c.Find(Sleep)) == count })
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a prepared command to its end.
func (c *Client) Run(command *exec.Cmd) Result {
	c.t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		expect.NoError(c.t, err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Path returns the path of a file in the project.
func (c *Client) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Project, name)
}

// Write writes a file; a relative name is in the project.
func (c *Client) Write(name, content string) {
	c.t.Helper()
	expect.NoError(c.t, rig.WriteFile(c.Path(name), content))
}

// Read reads a file.
func (c *Client) Read(name string) string {
	c.t.Helper()
	content, err := os.ReadFile(c.Path(name))
	expect.NoError(c.t, err)
	return string(content)
}

// Exists reports whether there is such a file.
func (c *Client) Exists(name string) bool {
	_, err := os.Stat(c.Path(name))
	return err == nil
}
