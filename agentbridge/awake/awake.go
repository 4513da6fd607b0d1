// Package awake keeps the computer from falling into idle sleep. Closing the lid
// or choosing to sleep still works.
package awake

import (
	"io"
	"log/slog"
	"os/exec"
	"sync"
	"time"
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
	done    chan struct{}
}

// Hold keeps the computer awake until release is called. It does not block, and
// release may be called again.
func (g *Guard) Hold() (release func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.reasons++; g.reasons == 1 {
		g.done = make(chan struct{})
		go keepAwake(g.done)
	}
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.reasons--; g.reasons == 0 {
			close(g.done)
		}
	})
}

func keepAwake(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(headStart):
		for _, words := range inhibitors() {
			go inhibit(words, done)
		}
	}
}

func inhibit(words []string, done <-chan struct{}) {
	command := exec.Command(words[0], words[1:]...) //nolint:noctx // Killing it would leave its cat.
	if command.Err != nil {
		return // It belongs to another system.
	}
	input, err := command.StdinPipe()
	if err == nil {
		go closeWhen(done, input)
		err = command.Run()
	}
	if err != nil {
		slog.Info("could not keep the computer awake", "program", words[0], "error", err)
	}
}

func closeWhen(done <-chan struct{}, input io.Closer) {
	<-done
	_ = input.Close() // The program may have given up already.
}
