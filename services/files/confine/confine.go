// Package confine is the one resolver that every path goes through. It keeps a
// path within a root, and away from secrets wherever they are.
package confine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
)

// Secrets are files and folders that no caller may read.
type Secrets []string

// SecretsOf returns Homebase's own, and the agents' credentials.
func SecretsOf(dir home.Dir) Secrets {
	userHome, _ := os.UserHomeDir()
	// The token by itself too, since it may be linked from elsewhere.
	secrets := append(dir.Private(), dir.Data("token"), filepath.Join(userHome, ".claude.json"))
	for variable, usual := range map[string]string{"CODEX_HOME": ".codex", "CLAUDE_CONFIG_DIR": ".claude"} {
		usual = filepath.Join(userHome, usual)
		for _, folder := range []string{usual, cmp.Or(os.Getenv(variable), usual)} {
			for _, name := range []string{"auth.json", ".credentials.json", ".claude.json", "backups"} {
				secrets = append(secrets, filepath.Join(folder, name))
			}
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// A Scope is what one call may read.
type Scope struct {
	// Root has no symbolic links in it.
	Root          string
	AllowExternal bool
	Secrets       Secrets
}

// A File is open, and is really at its Path.
type File struct {
	*os.File
	Path string
	Info fs.FileInfo
}

// Resolve returns where a path leads, if that is allowed.
func (s Scope) Resolve(path string) (resolved string, info fs.FileInfo, err error) {
	given := s.Join(path)
	resolved, err = filepath.EvalSymlinks(given)
	if err == nil {
		info, err = os.Lstat(resolved)
	}
	// Before any other error, which would tell what is out there.
	if !s.AllowExternal && !Within(s.Root, cmp.Or(resolved, filepath.Clean(given))) {
		return "", nil, fault.Forbidden.Because("OUTSIDE_WORKTREE", "%s is outside %s.", path, s.Root)
	}
	if err != nil {
		return "", nil, describe(path, err)
	}
	if s.Secrets.hold(resolved) {
		return "", nil, fault.Forbidden.Because("SECRET_FILE", "%s holds credentials or Homebase's own data, and is never served.", path)
	}
	return resolved, info, nil
}

// Join makes a path absolute. It leaves ".." in, which follows symbolic links.
func (s Scope) Join(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return s.Root + "/" + path
}

// OpenFile opens a regular file.
func (s Scope) OpenFile(path string) (*File, error) { return s.open(path, 0) }

// OpenFolder opens a folder.
func (s Scope) OpenFolder(path string) (*File, error) { return s.open(path, fs.ModeDir) }

func (s Scope) open(path string, want fs.FileMode) (*File, error) {
	resolved, info, err := s.Resolve(path)
	if err != nil {
		return nil, err
	}
	// Both before, since opening a device can be an act, and after, for a race.
	if err := checkType(path, info, want); err != nil {
		return nil, err
	}
	file, err := openExactly(resolved, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY)
	if err != nil {
		return nil, describe(path, err)
	}
	if info, err = file.Stat(); err == nil {
		err = checkType(path, info, want)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &File{file, resolved, info}, nil
}

func checkType(path string, info fs.FileInfo, want fs.FileMode) error {
	switch got := info.Mode().Type(); {
	case got == want:
		return nil
	case want == fs.ModeDir:
		return fault.Rejected.Because("NOT_A_FOLDER", "%s is not a folder.", path)
	case got == fs.ModeDir:
		return fault.Rejected.Because("IS_A_FOLDER", "%s is a folder.", cmp.Or(path, "The worktree"))
	default:
		return fault.Rejected.Because("SPECIAL_FILE", "%s is a pipe, a socket or a device, not a file.", path)
	}
}

var errMoved = errors.New("it was replaced while being opened")

func describe(path string, err error) error {
	switch {
	case errors.Is(err, errMoved):
		return ErrChanged
	case errors.Is(err, fs.ErrPermission):
		return fault.Forbidden.Because("FILE_UNREADABLE", "Homebase has no permission to read %s.", path)
	default:
		return fault.NotFound.Because("FILE_NOT_FOUND", "There is no file at %s.", strings.ReplaceAll(path, "\x00", `\0`))
	}
}

// ErrChanged means that a file is not the one that a caller began to read.
var ErrChanged = fault.Conflict.Because("FILE_CHANGED", "File changed while loading. Open it again.")

// hold goes by identity, so that no other name for a secret gets past it.
func (s Secrets) hold(resolved string) bool {
	var secrets []fs.FileInfo
	for _, path := range s {
		if info, err := os.Stat(path); err == nil {
			secrets = append(secrets, info)
		}
	}
	for path := resolved; path != "/"; path = filepath.Dir(path) {
		info, err := os.Lstat(path)
		if err == nil && slices.ContainsFunc(secrets, func(secret fs.FileInfo) bool { return os.SameFile(secret, info) }) {
			return true
		}
	}
	return false
}

// Within reports whether a clean, absolute path is a root or lies under it.
func Within(root, path string) bool {
	inside, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(inside)
}
