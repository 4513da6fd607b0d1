// Package home says where in the data folder everything lives.
package home

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/adrg/xdg"
	"golang.org/x/sys/unix"

	"github.com/homebase/homebase/internal/fault"
)

// Variable names the data folder in the environment.
const Variable = "HOMEBASE_HOME"

// maxSocketFolder leaves room for a socket's name in the 104 bytes that macOS
// allows for its path.
const maxSocketFolder = 103 - len("/agentbridge.sock")

// A Dir is the absolute path of a data folder.
type Dir string

// Locate returns the user's data folder, which may not exist yet.
func Locate() (Dir, error) {
	path := os.Getenv(Variable)
	if path == "" {
		path = filepath.Join(xdg.DataHome, "homebase")
	}
	path, err := filepath.Abs(path)
	return Dir(path), err
}

// Data returns the path of something stored.
func (d Dir) Data(name string) string { return filepath.Join(string(d), "data", name) }

// Attachments returns the folder of attachments. Unlike Data, agents may read it.
func (d Dir) Attachments() string { return filepath.Join(string(d), "attachments") }

// Profiles returns where new config folders are made for the agents.
func (d Dir) Profiles() string { return filepath.Join(string(d), "profiles") }

// Log returns the path of the log that all processes share.
func (d Dir) Log() string { return filepath.Join(string(d), "logs", "homebase.log") }

// Run returns the path of something that means nothing once the mesh has stopped.
func (d Dir) Run(name string) string { return filepath.Join(d.sockets(), name) }

// Socket returns the path of a process's Unix socket.
func (d Dir) Socket(process string) string { return d.Run(process + ".sock") }

// Private returns the folders that give control of the mesh to whoever can
// read them.
func (d Dir) Private() []string { return []string{d.Data(""), d.sockets()} }

func (d Dir) sockets() string {
	// Every spelling of the folder must lead to the same sockets.
	path, err := filepath.EvalSymlinks(string(d))
	if err != nil {
		path = string(d)
	}
	if inside := filepath.Join(path, "run"); len(inside) <= maxSocketFolder {
		return inside
	}
	// Not $TMPDIR, on which two terminals may disagree.
	digest := sha256.Sum256([]byte(path))
	return fmt.Sprintf("/tmp/homebase-%d-%x", os.Getuid(), digest[:8])
}

// Create makes the folders, for this user alone.
func (d Dir) Create() error {
	if err := d.create(); err != nil {
		return cmp.Or(d.sandboxError(err), err)
	}
	return nil
}

func (d Dir) create() error {
	for _, folder := range append(d.Private(), d.Attachments(), d.Profiles(), filepath.Dir(d.Log())) {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return fmt.Errorf("create the data folder: %w", err)
		}
		if err := checkOwner(folder); err != nil {
			return err
		}
		if err := os.Chmod(folder, 0o700); err != nil {
			return fmt.Errorf("make the data folder private: %w", err)
		}
	}
	return nil
}

// CheckSockets refuses a socket folder that another user has prepared, which is
// possible under /tmp. It also says if a sandbox is in the way, where the mesh would
// seem not to be running.
func (d Dir) CheckSockets() error {
	if err := d.sandboxError(unix.Access(d.Data(""), unix.R_OK|unix.W_OK)); err != nil {
		return err
	}
	if err := checkOwner(d.sockets()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func checkOwner(folder string) error {
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fault.Forbidden.New("%s belongs to another user. Remove it, or set %s to another folder.", folder, Variable)
	}
	return nil
}
