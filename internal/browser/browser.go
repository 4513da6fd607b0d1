// Package browser starts the user's web browser.
package browser

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// Available reports whether the user could see a browser that was started here.
func Available() bool { return program(runtime.GOOS, os.Getenv) != "" }

// Show opens a file in a browser that is Available, and does not wait for it.
func Show(path string) error {
	opener := program(runtime.GOOS, os.Getenv)
	if underWSL(os.Getenv) && filepath.IsAbs(path) && strings.HasSuffix(strings.ToLower(opener), ".exe") {
		translated, err := exec.Command("wslpath", "-w", path).Output() //nolint:noctx // It only rewrites a name.
		if err != nil {
			return fmt.Errorf("find the path by which Windows knows %s: %w", path, err)
		}
		path = strings.TrimSpace(string(translated))
	}
	command := exec.Command(opener, path) //nolint:noctx // It is meant to outlive us.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return fmt.Errorf("start a browser: %w", err)
	}
	go func() { _ = command.Wait() }() // Or it would stay a zombie for as long as we run.
	return nil
}

// program returns what opens a file on the user's screen, or "" if there is none.
func program(system string, getenv func(string) string) string {
	isLocal := getenv("SSH_CONNECTION") == ""
	switch chosen := getenv("BROWSER"); {
	case chosen != "":
		return chosen
	case system == "darwin" && isLocal:
		return "open"
	case underWSL(getenv) && isLocal: // It may have a display, but the browser is on Windows.
		return "explorer.exe"
	case system != "darwin" && getenv("DISPLAY")+getenv("WAYLAND_DISPLAY") != "":
		return "xdg-open"
	default:
		return ""
	}
}

func underWSL(getenv func(string) string) bool { return getenv("WSL_DISTRO_NAME") != "" }
