package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kballard/go-shellquote"
)

// AddSystemd puts stand-ins for systemctl and loginctl first on the world's PATH, and
// writes a profile that gives a login shell the world's environment.
func (w *World) AddSystemd(ctx context.Context) error {
	folder := filepath.Join(w.Root, "systemd")
	if err := Build(ctx, "./test/systemd", filepath.Join(folder, "systemctl")); err != nil {
		return err
	}
	w.Env["PATH"] = folder + ":" + w.Env["PATH"]
	var profile []byte
	for name, value := range w.Env {
		profile = fmt.Appendf(profile, "export %s=%s\n", name, shellquote.Join(value))
	}
	return errors.Join(os.Symlink("systemctl", filepath.Join(folder, "loginctl")), WriteFile(filepath.Join(w.Home, ".profile"), string(profile)))
}
