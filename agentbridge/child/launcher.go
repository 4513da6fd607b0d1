// Package child runs agents as processes that speak lines of JSON, and sees to
// it that neither they nor their commands outlive a crash.
package child

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/proc"
)

// A Launcher starts agents, and ends those that are left when it closes.
type Launcher struct {
	reaper    *proc.Reaper
	awaitRoom func()

	mu     sync.Mutex // guards alive and closed
	alive  map[*Process]bool
	closed bool
}

// NewLauncher first reaps whatever the records in a folder say was left behind.
// Its processes call awaitRoom before they read each line.
func NewLauncher(folder string, awaitRoom func()) (*Launcher, error) {
	reaper, err := proc.NewReaper(folder)
	if err != nil {
		return nil, err
	}
	return &Launcher{reaper: reaper, awaitRoom: awaitRoom, alive: map[*Process]bool{}}, nil
}

// Start runs a program in a target, with variables added to our environment.
func (l *Launcher) Start(program Program, target *pb.AgentTarget, variables []string, args ...string) (*Process, error) {
	command, err := program.Command(context.Background(), target, args...) // Process ends it, with its commands.
	if err != nil {
		return nil, err
	}
	command.Env = append(command.Env, variables...)
	p := &Process{launcher: l, program: program, target: target, command: command}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("agentbridge is stopping")
	}
	err = p.start()
	if errors.Is(err, proc.ErrNotRecorded) {
		return nil, err
	}
	if err != nil {
		return nil, fault.RunFailed.Because(reason.AgentExited, "%s could not be started: %v.", program.Title, err)
	}
	l.alive[p] = true
	slog.Info("agent started", "program", program.Name, "pid", command.Process.Pid)

	go p.wait()
	return p, nil
}

func (l *Launcher) forget(p *Process) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.alive, p)
	l.reaper.Forget(p.family)
}

// Close ends every agent with its commands, and starts no more.
func (l *Launcher) Close() {
	defer l.reaper.Close()
	var killing sync.WaitGroup
	l.mu.Lock()
	l.closed = true
	for p := range l.alive {
		killing.Go(p.shutDown)
	}
	l.mu.Unlock()
	killing.Wait()
}
