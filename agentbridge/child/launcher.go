// Package child runs agents as processes that speak lines of JSON, and sees to
// it that neither they nor their commands outlive a crash.
package child

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
)

// A Launcher starts agents, and keeps a record of each while it lives.
type Launcher struct {
	records   string
	awaitRoom func()

	mu     sync.Mutex
	alive  map[*Process]bool
	closed bool
}

// NewLauncher first reaps whatever the records in a folder say was left behind.
// Its processes call awaitRoom before they read each line.
func NewLauncher(records string, awaitRoom func()) (*Launcher, error) {
	if err := os.MkdirAll(records, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(records)
	if err != nil {
		return nil, err
	}
	l := &Launcher{records: records, awaitRoom: awaitRoom, alive: map[*Process]bool{}}
	var reaping sync.WaitGroup
	for _, entry := range entries {
		reaping.Go(func() {
			// A crash just after the start leaves the record empty, with only its mark.
			f := family{Mark: entry.Name()}
			record, _ := os.ReadFile(filepath.Join(records, f.Mark))
			_ = json.Unmarshal(record, &f)
			f.end()
			l.forget(f)
			slog.Info("reaped an agent left by a crash", "pid", f.Agent.PID)
		})
	}
	reaping.Wait()
	return l, nil
}

// Start runs a program in a seat, with variables added to our environment.
func (l *Launcher) Start(program Program, seat *pb.Seat, variables []string, args ...string) (*Process, error) {
	launch, err := program.Launch(seat, args...)
	if err != nil {
		return nil, err
	}
	f := family{Mark: rand.Text(), BootID: BootID()}
	command := exec.Command(launch.GetWords()[0], launch.GetWords()[1:]...) //nolint:noctx // Process ends it, with its commands.
	command.Dir = launch.GetDirectory()
	command.Env = slices.Concat(command.Environ(), launch.GetVariables(), variables, []string{MarkVariable + "=" + f.Mark})
	command.SysProcAttr = processAttributes()

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("agentbridge is stopping")
	}
	if err := l.record(f); err != nil {
		return nil, fmt.Errorf("record the agent's process: %w", err)
	}
	crashpoint.Before(crashpoint.Spawn)
	p, err := start(program.Title, command, l.awaitRoom)
	crashpoint.After(crashpoint.Spawn)
	if err != nil {
		l.forget(f)
		return nil, fault.RunFailed.Because("AGENT_EXITED", "%s could not be started: %v.", program.Title, err)
	}
	f.Agent = identify(command.Process.Pid)
	_ = l.record(f) // The mark alone will do.
	p.family, l.alive[p] = f, true
	slog.Info("agent started", "program", program.Name, "pid", f.Agent.PID)

	go p.wait(func() {
		l.forget(f)
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.alive, p)
	})
	return p, nil
}

// Close kills every agent with its commands, and starts no more.
func (l *Launcher) Close() {
	var killing sync.WaitGroup
	l.mu.Lock()
	l.closed = true
	for p := range l.alive {
		killing.Go(p.Kill)
	}
	l.mu.Unlock()
	killing.Wait()
}

// record needs no flush: what a power cut loses, it also ends.
func (l *Launcher) record(f family) error {
	record, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(l.records, f.Mark), record, 0o600)
}

func (l *Launcher) forget(f family) { _ = os.Remove(filepath.Join(l.records, f.Mark)) }
