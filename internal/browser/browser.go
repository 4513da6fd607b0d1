// Package browser starts the user's web browser.
package browser

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Available reports whether the user could see a browser that was started here.
func Available() bool { return program() != "" }

// Show opens a file in a browser that is Available, and does not wait for it.
func Show(path string) error {
	command := exec.Command(program(), path) //nolint:noctx // It is meant to outlive us.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }() // Or it would stay a zombie for as long as we run.
	return nil
}

func program() string {
	switch chosen := os.Getenv("BROWSER"); {
	case chosen != "":
		return chosen
	case runtime.GOOS == "darwin" && os.Getenv("SSH_CONNECTION") == "":
		return "open"
	case runtime.GOOS != "darwin" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		return "xdg-open"
	default:
		return ""
	}
}
