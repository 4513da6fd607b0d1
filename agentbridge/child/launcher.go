// Package child runs agents as processes that speak lines of JSON, and sees to
// it that neither they nor their commands outlive a crash.
package child

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"slices"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
)

// A Launcher starts agents, and keeps a record of each while it lives.
type Launcher struct {
	system    system
	records   records
	awaitRoom func()

	activity     chan struct{}
	stopTracking context.CancelFunc

	mu     sync.Mutex
	alive  map[*Process]bool
	closed bool
}

// NewLauncher first reaps whatever the records in a folder say was left behind.
// Its processes call awaitRoom before they read each line.
func NewLauncher(folder string, awaitRoom func()) (*Launcher, error) {
	return newLauncher(thisSystem, records(folder), awaitRoom)
}

func newLauncher(s system, r records, awaitRoom func()) (*Launcher, error) {
	if err := r.reap(s); err != nil {
		return nil, err
	}
	tracking, stopTracking := context.WithCancel(context.Background())
	l := &Launcher{
		system: s, records: r, awaitRoom: awaitRoom,
		activity: make(chan struct{}, 1), stopTracking: stopTracking, alive: map[*Process]bool{},
	}
	if s.hidesEnvironments {
		go track(tracking, l.activity, l.recordDescendants)
	}
	return l, nil
}

// Start runs a program in a target, with variables added to our environment.
func (l *Launcher) Start(program Program, target *pb.AgentTarget, variables []string, args ...string) (*Process, error) {
	launch, err := program.Launch(target, args...)
	if err != nil {
		return nil, err
	}
	f := newFamily(l.system, rand.Text())
	command := exec.Command(launch.GetWords()[0], launch.GetWords()[1:]...) //nolint:noctx // Process ends it, with its commands.
	command.Dir = launch.GetDirectory()
	command.Env = slices.Concat(command.Environ(), launch.GetVariables(), variables, []string{f.markVariable()})
	command.SysProcAttr = processAttributes()
	p := &Process{program: program, target: target, command: command, family: f, awaitRoom: l.awaitRoom, noteActivity: l.noteActivity}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("agentbridge is stopping")
	}
	if err := l.records.save(f); err != nil {
		return nil, fmt.Errorf("record the agent's process: %w", err)
	}
	crashpoint.Before(crashpoint.Spawn)
	err = p.start()
	crashpoint.After(crashpoint.Spawn)
	if err != nil {
		l.records.remove(f)
		return nil, fault.RunFailed.Because(reason.AgentExited, "%s could not be started: %v.", program.Title, err)
	}
	f.agent = identify(command.Process.Pid)
	f.add(f.agent)
	_ = l.records.save(f) // The mark alone will do.
	l.alive[p] = true
	l.noteActivity()
	slog.Info("agent started", "program", program.Name, "pid", f.agent.PID)

	go p.wait(func() { l.forget(p) })
	return p, nil
}

func (l *Launcher) forget(p *Process) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.alive, p)
	l.records.remove(p.family)
}

// Close ends every agent with its commands, and starts no more.
func (l *Launcher) Close() {
	defer l.stopTracking()
	var killing sync.WaitGroup
	l.mu.Lock()
	l.closed = true
	for p := range l.alive {
		killing.Go(p.shutDown)
	}
	l.mu.Unlock()
	killing.Wait()
}
