// Package service has systemd or launchd keep a data folder's mesh running, for one
// user and without root.
package service

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
)

// A manager is systemd or launchd, as it concerns one service.
type manager interface {
	// Path is the file that defines the service.
	Path() string
	// Start returns before the mesh is ready, and does nothing if it runs.
	Start(context.Context) error
	// Stop returns once the manager will not start the mesh again by itself.
	Stop(context.Context) error
	// Active reports whether the service has a process.
	Active(context.Context) bool
	// LogoutAdvice says that the service ends at logout and what fixes that, or is "".
	LogoutAdvice(context.Context) string

	define(dir home.Dir, words []string) string
	// commandOf reads a definition's command back.
	commandOf(definition string) []string
	// ping fails unless the manager answers and would take a start.
	ping(context.Context) error
	enable(context.Context) error
	disable(context.Context) error
}

// A Service is that of one data folder. It may not be installed.
type Service struct {
	manager
	dir home.Dir
}

// Of returns a data folder's service.
func Of(dir home.Dir) Service {
	userHome := os.Getenv("HOME")
	if runtime.GOOS == "darwin" {
		return Service{newLaunchd(userHome, dir), dir}
	}
	return Service{newSystemd(userHome, dir), dir}
}

// nameFor gives every data folder but the usual one a name of its own.
func nameFor(dir home.Dir, usual string) string {
	path := resolve(string(dir))
	if path == resolve(usual) {
		return "homebase"
	}
	digest := sha256.Sum256([]byte(path))
	return fmt.Sprintf("homebase-%x", digest[:4])
}

func resolve(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

// Installed reports whether the service is defined. It runs no program.
func (s Service) Installed() bool {
	_, err := os.Stat(s.Path())
	return err == nil
}

// Command returns the words that were last installed, if any.
func (s Service) Command() []string {
	definition, _ := os.ReadFile(s.Path())
	return s.commandOf(string(definition))
}

// Check returns why an installed service could not start, as far as that can be known
// without trying.
func (s Service) Check(ctx context.Context) error {
	if !s.Installed() {
		return nil
	}
	if words := s.Command(); len(words) > 0 {
		if _, err := exec.LookPath(words[0]); err != nil {
			return fault.Rejected.Because(reason.ServiceFailed, "The service's program, %s, is gone or cannot be run.", words[0])
		}
	}
	return s.ping(ctx)
}

// Install has the manager run a command from now on, but does not start it. If the
// manager refuses, all stays as it was.
func (s Service) Install(ctx context.Context, words []string) error {
	if err := os.MkdirAll(filepath.Dir(s.Path()), 0o755); err != nil {
		return fmt.Errorf("install the service: %w", err)
	}
	before, missing := os.ReadFile(s.Path())
	err := os.WriteFile(s.Path(), []byte(s.define(s.dir, words)), 0o644)
	if err == nil {
		err = s.enable(ctx)
	}
	switch {
	case err == nil:
		return nil
	case missing != nil:
		return errors.Join(err, os.Remove(s.Path()))
	default:
		return errors.Join(err, os.WriteFile(s.Path(), before, 0o644))
	}
}

// Uninstall removes a service that has stopped. Its file goes even if the manager
// cannot be told, so that the mesh can be started without one.
func (s Service) Uninstall(ctx context.Context) error {
	return errors.Join(s.disable(ctx), os.RemoveAll(s.Path()))
}

// run returns what a manager's program prints.
func run(ctx context.Context, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Stderr = &stderr
	// Out of Ctrl-C's reach: a question that is killed would read as "no".
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Getenv("XDG_RUNTIME_DIR") == "" {
		// systemctl finds the user's manager by this, which cron and su leave out.
		command.Env = append(os.Environ(), fmt.Sprint("XDG_RUNTIME_DIR=/run/user/", os.Getuid()))
	}
	output, err := command.Output()
	if err != nil {
		why := cmp.Or(strings.TrimSpace(stderr.String()), err.Error())
		return "", fault.Rejected.Because(reason.ServiceManagerFailed, "`%s %s` failed: %s.", program, strings.Join(args, " "), strings.TrimSuffix(why, "."))
	}
	return strings.TrimSpace(string(output)), nil
}
