// Systemd stands in for systemctl and loginctl where no systemd runs. It keeps its state
// in ~/.systemd, and runs a unit's ExecStart with as bare an environment as the real one.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const poll = 10 * time.Millisecond

// A test makes "no-bus" or "no-linger" here to be refused, and "slow" to hold is-active.
func state(name string) string { return filepath.Join(os.Getenv("HOME"), ".systemd", name) }

func has(name string) bool {
	_, err := os.Stat(state(name))
	return err == nil
}

func main() {
	log.SetFlags(0)
	act := systemctl
	if filepath.Base(os.Args[0]) == "loginctl" {
		act = loginctl
	}
	if err := errors.Join(os.MkdirAll(state(""), 0o700), act(os.Args[1:])); err != nil {
		log.Fatal(err)
	}
}

func loginctl(args []string) error {
	switch {
	case slices.Contains(args, "enable-linger") && !has("no-linger"):
		return os.WriteFile(state("linger"), nil, 0o600)
	case args[0] == "show-user":
		fmt.Println("Linger=" + map[bool]string{true: "yes", false: "no"}[has("linger")])
		return nil
	default:
		return errors.New("access denied")
	}
}

func systemctl(args []string) error {
	if has("no-bus") || os.Getenv("XDG_RUNTIME_DIR") == "" || args[0] != "--user" {
		return errors.New("failed to connect to bus")
	}
	unit := filepath.Base(args[len(args)-1])
	switch verb := args[1]; verb {
	case "daemon-reload", "reset-failed":
		return nil
	case "enable":
		return os.WriteFile(state(unit), nil, 0o600)
	case "disable":
		return os.Remove(state(unit))
	case "show":
		fmt.Println("LoadState=loaded")
		return nil
	case "is-active":
		return isActive()
	case "start":
		return start(unit)
	case "stop":
		return stop()
	case "keep":
		return keep(unit)
	default:
		return fmt.Errorf("unknown command verb %s", verb)
	}
}

func isActive() error {
	if os.Rename(state("slow"), state("asked")) == nil {
		for has("asked") {
			time.Sleep(poll)
		}
	}
	if !has("active") {
		return errors.New("inactive")
	}
	return nil
}

// start leaves a keeper behind, and returns once that has made its first try.
func start(unit string) error {
	if has("keeper") {
		return nil
	}
	keeper := exec.Command(os.Args[0], "--user", "keep", unit) //nolint:noctx // It is meant to outlive us.
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	ready, err := keeper.StdoutPipe()
	if err == nil {
		err = keeper.Start()
	}
	if err == nil {
		_, err = ready.Read(make([]byte, 1))
	}
	return err
}

func stop() error {
	if pid, err := os.ReadFile(state("keeper")); err == nil {
		if number, err := strconv.Atoi(string(pid)); err == nil {
			_ = syscall.Kill(number, syscall.SIGTERM)
		}
	}
	for has("keeper") {
		time.Sleep(poll)
	}
	return nil
}
