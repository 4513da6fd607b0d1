package child

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/proc"
)

const (
	// lastOutputTimeout ends a read from a pipe that a daemon of the dead agent
	// still holds open.
	lastOutputTimeout = 100 * time.Millisecond
	// shutDownTimeout, with proc.TermTimeout after it, fits in the time that a service has to stop.
	shutDownTimeout = 5 * time.Second
)

// A Process is a running agent. It ends by Dismiss, by Kill or by itself, and in each
// case Lines ends and every call that waits gets ExitError.
type Process struct {
	launcher *Launcher
	program  Program
	target   *pb.AgentTarget
	command  *exec.Cmd
	family   *proc.Family

	input   input
	output  *os.File
	stderr  tail
	backlog backlog

	lastCall atomic.Int64
	calls    sync.Map // chan reply, by id
	// listening ends after the last line, when no reply can come any more.
	listening     context.Context
	stopListening context.CancelFunc

	answered  atomic.Bool // it has replied to a call, so no wrapper is still printing
	dismissed atomic.Bool
	overlong  atomic.Bool
	exited    chan struct{} // closed once its family is dealt with too
}

func (p *Process) start() error {
	// Not StdoutPipe, which Wait closes with lines still in it.
	output, stdout, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("make a pipe: %w", err)
	}
	defer stdout.Close()
	// Not StdinPipe, which leaves its other end open if the command is never started.
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return errors.Join(fmt.Errorf("make a pipe: %w", err), output.Close())
	}
	defer stdin.Close()
	p.command.Stdin = stdin
	p.command.Stdout = stdout
	p.command.Stderr = &p.stderr
	p.command.WaitDelay = lastOutputTimeout

	p.family, err = p.launcher.reaper.Start(p.command)
	if err != nil {
		return errors.Join(err, toAgent.Close(), output.Close())
	}
	p.input.pipe = toAgent
	p.output = output
	p.exited = make(chan struct{})
	p.listening, p.stopListening = context.WithCancel(context.Background())
	return nil
}

func (p *Process) wait() {
	_ = p.command.Wait()
	_ = p.input.pipe.Close() // Not queued, since a write may be stuck on a pipe that a daemon holds open.
	state := p.command.ProcessState
	slog.Info("agent exited", "pid", state.Pid(), "status", state.String())
	// After an orderly exit, what remains was detached on purpose.
	if !p.Dismissed() || !state.Exited() {
		p.family.End()
	}
	p.launcher.forget(p)
	close(p.exited)
	_ = p.output.SetReadDeadline(time.Now().Add(lastOutputTimeout))
}

// Mark returns the process's value of proc.MarkVariable.
func (p *Process) Mark() string { return p.family.Mark() }

// Send writes a message as a line of JSON. It does not block, even if the agent
// hangs, and a message to a dead agent is dropped.
func (p *Process) Send(message any) {
	p.input.send(message)
	p.launcher.reaper.NoteActivity()
}

// Dismiss closes the agent's input, which tells it to finish and exit.
func (p *Process) Dismiss() {
	p.dismissed.Store(true)
	p.input.close()
}

// DismissWithin is Dismiss, and then Kill if the agent has not exited in time.
func (p *Process) DismissWithin(timeout time.Duration) {
	p.Dismiss()
	time.AfterFunc(timeout, p.Kill)
}

// Dismissed reports whether the agent has been told to exit.
func (p *Process) Dismissed() bool { return p.dismissed.Load() }

// Kill ends the agent and its commands, and returns when they are gone.
func (p *Process) Kill() {
	if !p.Exited() {
		p.family.End()
		<-p.exited
	}
}

// shutDown is Kill, but first lets an agent leave by itself if it will. A signal in the middle
// of a token's refresh would lose the new token, and sign the user out.
func (p *Process) shutDown() {
	if p.program.ExitsAtEOF || p.Dismissed() {
		p.family.Observe()
		p.input.close()
		select {
		case <-p.exited:
		case <-time.After(shutDownTimeout):
		}
	}
	p.Kill()
}

// KillCommands ends those of the agent's descendants that inherited all of some
// variables, each given as NAME=value. That reaches what left its process group.
func (p *Process) KillCommands(variable string, more ...string) {
	p.family.Kill(append(more, variable)...)
}

// Exited reports whether the agent is gone.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// ExitError waits for the agent to exit and describes that as a run's failure.
func (p *Process) ExitError() error {
	<-p.exited
	title := p.program.Title
	if p.overlong.Load() {
		return fault.RunFailed.Because(reason.AgentExited, "%s was stopped, since it wrote a line of more than %d MiB.", title, maxLineBytes>>20)
	}
	printed := p.stderr.String()
	if printed != "" {
		printed = " Its last output was: " + printed
	}
	return fault.RunFailed.Because(reason.AgentExited, "%s exited unexpectedly (%s).%s", title, p.command.ProcessState, printed)
}
