// Package git reads repositories and adds worktrees to them. It takes no optional
// lock, and in a project that is not trusted it runs none of the commands that a
// repository can name.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/gitversion"
	"github.com/homebase/homebase/internal/proc"
)

const (
	readTimeout = 30 * time.Second
	// changeTimeout allows for a checkout that downloads large files.
	changeTimeout = 30 * time.Minute
)

// A Repository is a worktree or a bare repository, as Git is run in it.
type Repository struct {
	Folder string
	// GitDir stands in for the repository that a plain folder lacks.
	GitDir  string
	Trusted bool

	filters  []string // those to switch off
	changing bool     // set for a command that writes
}

// output runs Git and returns what it prints.
func (r Repository) output(ctx context.Context, args ...string) (string, error) {
	var output strings.Builder
	err := r.stream(ctx, nil, args, copyTo(&output))
	return output.String(), err
}

// line is output for a command that prints one line, or none.
func (r Repository) line(ctx context.Context, args ...string) (string, error) {
	output, err := r.output(ctx, args...)
	return strings.TrimSuffix(output, "\n"), err
}

func copyTo(w io.Writer) func(io.Reader) error {
	return func(stdout io.Reader) error {
		_, err := io.Copy(w, stdout)
		return err
	}
}

// change runs a short command that writes. Nothing but the time limit stops it halfway.
func (r Repository) change(ctx context.Context, args ...string) error {
	r.changing = true
	_, err := r.output(context.WithoutCancel(ctx), args...)
	return err
}

// checkOut is change for a command that fills a worktree, which can take long. It ends
// with this process, filters and hooks included, so that it never works beside its repeat.
func (r Repository) checkOut(ctx context.Context, args ...string) error {
	r.changing = true
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.timeout())
	defer cancel()
	command, err := proc.NewTether(ctx, "git", args...)
	if err != nil {
		return err
	}
	defer command.Close()
	err = r.run(ctx, command.Cmd, copyTo(io.Discard))
	if ctx.Err() == nil {
		command.Release() // A hook may start something on purpose.
	}
	return err
}

// errEnough ends a stream early without failing it.
var errEnough = errors.New("enough")

// stream runs Git and gives its output to read.
func (r Repository) stream(ctx context.Context, stdin io.Reader, args []string, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, r.timeout())
	defer cancel()
	command := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	command.Stdin = stdin
	return r.run(ctx, command, read)
}

func (r Repository) timeout() time.Duration {
	if r.changing {
		return changeTimeout
	}
	return readTimeout
}

func (r Repository) run(ctx context.Context, command *exec.Cmd, read func(io.Reader) error) error {
	if err := checkVersion(ctx); err != nil {
		return err
	}
	var stderr bytes.Buffer
	command.Dir = r.Folder
	command.Env = r.environment()
	command.Stderr = &stderr
	command.WaitDelay = time.Second
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return r.failure(err.Error())
	}

	if err := read(stdout); err != nil {
		_ = command.Process.Kill()
		_ = command.Wait()
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	}
	err = command.Wait()
	switch {
	case err == nil, command.ProcessState.ExitCode() == 1 && stderr.Len() == 0: // Git's way to say "none".
		return nil
	case errors.Is(err, exec.ErrWaitDelay): // A hook has left something running.
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return r.failure(fmt.Sprint("it took more than ", r.timeout()))
	default:
		return r.failure(fmt.Sprintf("%.1000s (%v)", strings.TrimSpace(stderr.String()), err))
	}
}

func (r Repository) failure(cause string) error {
	verb := "read"
	if r.changing {
		verb = "change"
	}
	return fault.Rejected.Because(reason.GitFailed, "Git could not %s %s: %s", verb, r.Folder, cause)
}

// validUTF8 makes what Git prints fit for a protobuf string.
func validUTF8(raw string) string { return strings.ToValidUTF8(raw, "\uFFFD") }

// versionAccepted is never set for a Git that was refused, so an upgrade needs no restart.
var versionAccepted atomic.Bool

func checkVersion(ctx context.Context) error {
	if versionAccepted.Load() {
		return nil
	}
	if problem := gitversion.Inspect(ctx).GetProblem(); problem != "" {
		return fault.Rejected.Because(reason.GitFailed, "%s", problem)
	}
	versionAccepted.Store(true)
	return nil
}
