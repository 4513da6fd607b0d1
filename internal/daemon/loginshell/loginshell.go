// Package loginshell learns the environment that the user would have in a terminal,
// for a process that was not started from one.
package loginshell

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// Variable is set while the shell's start-up files run for our sake.
const Variable = "HOMEBASE_READING_SHELL"

const (
	opening, closing = "homebase-begin", "homebase-end"
	// report stands out from whatever the start-up files print.
	report = `printf '\0` + opening + `\0'; /usr/bin/env -0; printf '` + closing + `\0'`
	// script does as a desktop does: it logs in, and then opens a terminal's shell, so that
	// .bashrc counts whether or not a profile reads it. It reports after each step, in
	// words that sh, zsh and fish all take.
	script = `/bin/sh -c "$` + Variable + `"; exec "$SHELL" -i -c '/bin/sh -c "$` + Variable + `"'`
	steps  = 2
)

// Environment returns base as the shell's start-up files leave it. If they fail or
// outlast the context, it returns as much as it has learned, and an error.
func Environment(ctx context.Context, shell string, base []string) ([]string, error) {
	command := exec.CommandContext(ctx, shell, "-l", "-c", script)
	command.Env = append(slices.Clip(base), "SHELL="+shell, Variable+"="+report)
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
	for step := range steps {
		reported, err := readReport(output)
		if err != nil {
			outcome := "ended the shell"
			if ctx.Err() != nil {
				outcome = "took too long"
			}
			return environment, fmt.Errorf("the %s start-up files of %s %s", [steps]string{"login", "interactive"}[step], shell, outcome)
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
			open = entry == opening
		case entry == closing:
			return environment, nil
		case !isShellState(entry):
			environment = append(environment, entry)
		}
	}
}

func isShellState(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{Variable, "_", "SHLVL", "PWD", "OLDPWD"}, name)
}
