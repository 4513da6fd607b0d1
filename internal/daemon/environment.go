package daemon

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/internal/home"
)

// shellTimeout leaves room for nvm and the like on a computer that has just booted.
const shellTimeout = 20 * time.Second

func userShell() string { return cmp.Or(os.Getenv("SHELL"), "/bin/sh") }

// adoptShellEnvironment takes as much as it has learned, even if it fails.
func adoptShellEnvironment(ctx context.Context) error {
	environment, err := shellEnvironment(ctx, userShell(), os.Environ())
	os.Clearenv()
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	return err
}

// LostVariables names the agents' settings that this process has, and the service will not.
func (d Daemon) LostVariables(ctx context.Context) (lost []string) {
	base := []string{"PATH=/usr/local/bin:/usr/bin:/bin", home.Variable + "=" + string(d.Dir)}
	for _, name := range []string{"HOME", "USER", "LOGNAME", "LANG", "XDG_RUNTIME_DIR"} {
		base = append(base, name+"="+os.Getenv(name))
	}
	kept, _ := shellEnvironment(ctx, userShell(), base) // The mesh will report a failure.
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if concernsAgents(name) && !slices.Contains(kept, entry) {
			lost = append(lost, name)
		}
	}
	slices.Sort(lost)
	return lost
}

func concernsAgents(variable string) bool {
	families := registry.Collect(func(a *registry.Agent) []string { return a.VariableFamilies })
	switch family, _, _ := strings.Cut(variable, "_"); {
	case family == "HOMEBASE":
		return variable != home.Variable
	case variable == "SSH_AUTH_SOCK", strings.HasSuffix(strings.ToUpper(variable), "_PROXY"):
		return true
	default:
		return slices.Contains(families, family)
	}
}

// readingVariable is set while the shell's start-up files run for our sake.
const readingVariable = "HOMEBASE_READING_SHELL"

const (
	reportBegin, reportEnd = "homebase-begin", "homebase-end"
	// reportScript stands out from whatever the start-up files print.
	reportScript = `printf '\0` + reportBegin + `\0'; /usr/bin/env -0; printf '` + reportEnd + `\0'`
	// loginScript does as a desktop does: it logs in, and then opens a terminal's shell, so that
	// .bashrc counts whether or not a profile reads it. It reports after each step, in
	// words that sh, zsh and fish all take.
	loginScript = `/bin/sh -c "$` + readingVariable + `"; exec "$SHELL" -i -c '/bin/sh -c "$` + readingVariable + `"'`
)

// shellEnvironment returns base as a terminal would have it after the start-up files.
// If they fail or take too long, it returns as much as it has learned, and an error.
func shellEnvironment(ctx context.Context, shell string, base []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, shellTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, shell, "-l", "-c", loginScript)
	command.Env = append(slices.Clip(base), "SHELL="+shell, readingVariable+"="+reportScript)
	// An interactive shell would take over a terminal, if it had one.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return base, fmt.Errorf("the login shell did not start: %w", err)
	}
	defer func() { _ = command.Wait() }()
	// A daemon that the files start may hold the pipe open for ever.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()

	environment, output := base, bufio.NewReader(stdout)
	for _, step := range []string{"login", "interactive"} {
		reported, err := readReport(output)
		if err != nil {
			outcome := "ended the shell"
			if ctx.Err() != nil {
				outcome = "took too long"
			}
			return environment, fmt.Errorf("the %s start-up files of %s %s", step, shell, outcome)
		}
		if len(reported) == 0 {
			return environment, fmt.Errorf("`env -0` failed in %s", shell)
		}
		environment = reported
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return environment, nil
}

func readReport(output *bufio.Reader) (environment []string, _ error) {
	for open := false; ; {
		entry, err := output.ReadString(0)
		if err != nil {
			return nil, err
		}
		entry = strings.TrimSuffix(entry, "\x00")
		switch {
		case !open:
			open = entry == reportBegin
		case entry == reportEnd:
			return environment, nil
		case !isShellState(entry):
			environment = append(environment, entry)
		}
	}
}

func isShellState(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{readingVariable, "_", "SHLVL", "PWD", "OLDPWD"}, name)
}
