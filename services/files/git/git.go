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
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/internal/fault"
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

	filters  []string
	changing bool
}

// WithoutFilters prepares for commands that read files' content, which a
// repository can send through programs of its choice.
func (r Repository) WithoutFilters(ctx context.Context) (Repository, error) {
	if r.Trusted {
		return r, nil
	}
	names, err := r.Output(ctx, "config", "--list", "--name-only", "--null")
	for name := range strings.SplitSeq(names, "\x00") {
		if strings.HasPrefix(name, "filter.") {
			r.filters = append(r.filters, name[:strings.LastIndexByte(name, '.')])
		}
	}
	return r, err
}

// Output runs Git and returns what it prints.
func (r Repository) Output(ctx context.Context, args ...string) (output string, err error) {
	err = r.Stream(ctx, nil, args, func(stdout io.Reader) error {
		all, err := io.ReadAll(stdout)
		output = string(all)
		return err
	})
	return output, err
}

// change runs a command that writes. A caller that leaves does not stop it halfway.
func (r Repository) change(ctx context.Context, args ...string) error {
	r.changing = true
	_, err := r.Output(context.WithoutCancel(ctx), args...)
	return err
}

// errEnough ends a stream early without failing it.
var errEnough = errors.New("enough")

// Stream runs Git and gives its output to read.
func (r Repository) Stream(ctx context.Context, stdin io.Reader, args []string, read func(io.Reader) error) error {
	timeout := readTimeout
	if r.changing {
		timeout = changeTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	command.Dir, command.Env, command.Stdin, command.Stderr, command.WaitDelay = r.Folder, r.environment(), stdin, &stderr, time.Second
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return r.failure(err.Error())
	}

	if err := read(stdout); err != nil {
		cancel()
		_ = command.Wait()
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	}
	switch err := command.Wait(); {
	case err == nil, command.ProcessState.ExitCode() == 1 && stderr.Len() == 0: // Git's way to say "none".
		return nil
	case errors.Is(err, exec.ErrWaitDelay): // A hook has left something running.
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return r.failure(fmt.Sprint("it took more than ", timeout))
	default:
		return r.failure(fmt.Sprintf("%.1000s (%v)", strings.TrimSpace(stderr.String()), err))
	}
}

func (r Repository) failure(cause string) error {
	verb := "read"
	if r.changing {
		verb = "change"
	}
	return fault.Rejected.Because("GIT_FAILED", "Git could not %s %s: %s", verb, r.Folder, text(cause))
}

// NeutralEnvironment is ours, without what points Git at one repository. The mesh
// may have been started from a Git hook, which sets that for its own.
func NeutralEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_CONFIG_PARAMETERS"}, name)
	})
}

func (r Repository) environment() []string {
	// The repository's own core.worktree could name any folder.
	variables := append(NeutralEnvironment(), "GIT_WORK_TREE="+r.Folder, "GIT_TERMINAL_PROMPT=0")
	variables = append(variables, "GIT_FLUSH=0") // Or check-ignore makes a write for each path.
	if r.GitDir != "" {
		variables = append(variables, "GIT_DIR="+r.GitDir)
	}
	if r.Trusted {
		return variables
	}

	// A partial clone would fetch what it lacks, through a command of its choice.
	variables = append(variables, "GIT_ALLOW_PROTOCOL=none")
	settings := [][2]string{{"core.fsmonitor", ""}, {"core.hooksPath", os.DevNull}}
	for _, filter := range r.filters {
		settings = append(settings, [2]string{filter + ".clean", ""}, [2]string{filter + ".smudge", ""},
			[2]string{filter + ".process", ""}, [2]string{filter + ".required", "false"})
	}
	// Not with -c, which cannot spell a name that has "=" in it.
	for i, setting := range settings {
		variables = append(variables, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return append(variables, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
}

// Paths runs a command that prints paths, each ended by a NUL.
func (r Repository) Paths(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.Output(ctx, args...)
	return splitPaths(output), err
}

// Ignored returns, sorted, those of some untracked paths that an ignore rule names.
func (r Repository) Ignored(ctx context.Context, paths []string) (ignored []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// With "./", no name is taken for a pattern's magic. Git prints it back.
	input := strings.NewReader("./" + strings.Join(paths, "\x00./"))
	err = r.Stream(ctx, input, []string{"check-ignore", "-z", "--stdin", "--no-index"}, func(stdout io.Reader) error {
		output, err := io.ReadAll(stdout)
		for _, path := range splitPaths(string(output)) {
			ignored = append(ignored, strings.TrimPrefix(path, "./"))
		}
		return err
	})
	slices.Sort(ignored)
	return ignored, err
}

func splitPaths(output string) []string {
	paths := strings.Split(output, "\x00")
	return paths[:len(paths)-1]
}

// text makes what Git prints fit for a protobuf string.
func text(raw string) string { return strings.ToValidUTF8(raw, "\uFFFD") }

// MakeEmpty makes the least that Git takes for a repository, for use as a GitDir.
func MakeEmpty(folder string) error {
	head := filepath.Join(folder, "HEAD")
	if info, err := os.Stat(head); err == nil && info.Size() > 0 {
		return nil
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(folder, "objects"), 0o700),
		os.MkdirAll(filepath.Join(folder, "refs"), 0o700),
		os.WriteFile(head, []byte("ref: refs/heads/main\n"), 0o600),
	)
}
