package child

import (
	"bufio"
	"errors"
	"iter"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/homebase/homebase/internal/fault"
)

const (
	// lastOutputTimeout ends a read from a pipe that a daemon of the dead agent
	// still holds open.
	lastOutputTimeout = 100 * time.Millisecond
	stderrTailBytes   = 1024
	maxLineBytes      = 512 << 20
)

var errLongLine = errors.New("the line is too long")

// A Process is a running agent.
type Process struct {
	title     string
	command   *exec.Cmd
	family    family
	awaitRoom func()

	input   *input
	output  *os.File
	stderr  tail
	calls   calls
	backlog backlog

	dismissed atomic.Bool
	overlong  atomic.Bool
	exited    chan struct{} // closed once its family is dealt with too
}

func start(title string, command *exec.Cmd, awaitRoom func()) (*Process, error) {
	// Not StdoutPipe, which Wait closes with lines still in it.
	output, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	p := &Process{title: title, command: command, awaitRoom: awaitRoom, output: output, exited: make(chan struct{})}
	command.Stdout, command.Stderr, command.WaitDelay = stdout, &p.stderr, lastOutputTimeout

	stdin, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	p.input = newInput(stdin)
	return p, nil
}

func (p *Process) wait(forget func()) {
	_ = p.command.Wait()
	state := p.command.ProcessState
	slog.Info("agent exited", "pid", state.Pid(), "status", state.String())
	// After an orderly exit, what remains was detached on purpose.
	if !p.dismissed.Load() || !state.Exited() {
		p.family.end()
	}
	p.input.close()
	forget()
	close(p.exited)
	_ = p.output.SetReadDeadline(time.Now().Add(lastOutputTimeout))
}

// Mark returns the process's value of MarkVariable.
func (p *Process) Mark() string { return p.family.Mark }

// Lines yields the agent's output, and ends once the agent has exited. It must
// be called once, and run to its end.
func (p *Process) Lines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		defer p.output.Close()
		lines := bufio.NewReaderSize(outputReader{p}, 64<<10)
		for more := true; more; {
			p.backlog.during(p.awaitRoom)
			line, err := readLine(lines, maxLineBytes)
			if errors.Is(err, errLongLine) {
				p.overlong.Store(true)
				p.Kill()
			}
			p.backlog.during(func() { more = err == nil && yield(line) })
		}
		select {
		case <-p.exited:
		case <-time.After(termTimeout):
			p.Kill() // It lives, but can say nothing more.
		}
		p.calls.fail(p.ExitError())
	}
}

func readLine(from *bufio.Reader, limit int) ([]byte, error) {
	var pieces [][]byte // Joined once, since appending would copy a long line many times.
	for length := 0; ; {
		piece, err := from.ReadSlice('\n')
		if length += len(piece); length > limit {
			return nil, errLongLine
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return slices.Concat(append(pieces, piece)...), err
		}
		pieces = append(pieces, slices.Clone(piece))
	}
}

type outputReader struct{ *Process }

func (r outputReader) Read(buffer []byte) (int, error) {
	if r.Exited() {
		_ = r.output.SetReadDeadline(time.Now().Add(lastOutputTimeout))
	}
	return r.output.Read(buffer)
}

// Send writes a message as a line of JSON. It does not block, even if the agent
// hangs, and a message to a dead agent is dropped.
func (p *Process) Send(message any) { p.input.send(message) }

// Dismiss closes the agent's input, which tells it to finish and exit.
func (p *Process) Dismiss() {
	p.dismissed.Store(true)
	p.input.close()
}

// Kill ends the agent and its commands, and returns when they are gone.
func (p *Process) Kill() {
	if !p.Exited() {
		p.family.end()
		<-p.exited
	}
}

// KillCommands ends those of the agent's descendants that inherited all of some
// variables, each given as NAME=value. That reaches what left its process group.
func (p *Process) KillCommands(variable string, more ...string) {
	p.family.kill(nil, append(more, variable)...)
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
	if p.overlong.Load() {
		return fault.RunFailed.Because("AGENT_EXITED", "%s was stopped, since it wrote a line of more than %d MiB.", p.title, maxLineBytes>>20)
	}
	lastWords := strings.ToValidUTF8(strings.TrimSpace(string(p.stderr)), "")
	if lastWords != "" {
		lastWords = " Its last output was: " + lastWords
	}
	return fault.RunFailed.Because("AGENT_EXITED", "%s exited unexpectedly (%s).%s", p.title, p.command.ProcessState, lastWords)
}

// A tail keeps the end of an agent's standard error. That may quote a prompt, so
// it goes to the timeline and never to the log.
type tail []byte

func (t *tail) Write(more []byte) (int, error) {
	all := append(*t, more...)
	*t = all[max(0, len(all)-stderrTailBytes):]
	return len(more), nil
}
