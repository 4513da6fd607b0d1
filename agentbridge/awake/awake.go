// Package awake keeps the computer from falling into idle sleep. Closing the lid
// or choosing to sleep still works.
package awake

import (
	"context"
	"log/slog"
	"os/exec"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/wait"
)

const (
	why = "An agent is at work or waits for an answer"
	// headStart keeps the inhibitors' start from competing with the agent's.
	headStart = 500 * time.Millisecond
)

// inhibitors lists every program that some system or desktop heeds. Each holds
// for as long as cat runs, which ends with its input, and so with us even after a
// crash.
func inhibitors() [][]string {
	return [][]string{
		{"caffeinate", "-i", "cat"},
		{"systemd-inhibit", "--what=idle", "--who=Homebase", "--why=" + why, "cat"},
		{"gnome-session-inhibit", "--inhibit", "suspend", "--app-id", "Homebase", "--reason", why, "cat"},
		{"kde-inhibit", "--power", "cat"},
	}
}

// A Guard counts the reasons to stay awake. The zero value is ready for use.
type Guard struct {
	mu      sync.Mutex
	reasons int
	stop    context.CancelFunc // ends the inhibitors
}

// Hold keeps the computer awake until release is called. It does not block, and
// release may be called again.
func (g *Guard) Hold() (release func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.reasons++
	if g.reasons == 1 {
		var ctx context.Context
		ctx, g.stop = context.WithCancel(context.Background())
		go keepAwake(ctx)
	}
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.reasons--
		if g.reasons == 0 {
			g.stop()
		}
	})
}

func keepAwake(ctx context.Context) {
	if wait.Sleep(ctx, headStart) == nil {
		for _, words := range inhibitors() {
			go inhibit(ctx, words)
		}
	}
}

func inhibit(ctx context.Context, words []string) {
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	if command.Err != nil {
		return // It belongs to another system.
	}
	input, err := command.StdinPipe()
	if err == nil {
		command.Cancel = input.Close // Killing it would leave its cat.
		err = command.Run()
	}
	if err != nil && ctx.Err() == nil {
		slog.InfoContext(ctx, "could not keep the computer awake", "program", words[0], "error", err)
	}
}
