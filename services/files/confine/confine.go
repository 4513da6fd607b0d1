// Package confine is the one resolver that every path goes through. It keeps a
// path within a root, and away from secrets wherever they are.
package confine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/realpath"
)

// A Scope is what one call may read.
type Scope struct {
	// Root is as realpath gives it.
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
	resolved, err = realpath.Resolve(given)
	if err == nil {
		info, err = os.Lstat(resolved)
	}
	// Before any other error, which would tell what is out there.
	_, inside := realpath.Relative(s.Root, cmp.Or(resolved, filepath.Clean(given)))
	if !inside && !s.AllowExternal {
		return "", nil, fault.Forbidden.Because(reason.OutsideWorktree, "%s is outside %s.", path, s.Root)
	}
	if err != nil {
		return "", nil, openError(path, err)
	}
	// By the given name too: a profile may link to a sign-in that is kept elsewhere.
	if s.Secrets.Hold(resolved) || s.Secrets.named(filepath.Clean(given)) {
		return "", nil, fault.Forbidden.Because(reason.SecretFile, "%s holds credentials or Homebase's own data, and is never served.", path)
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
	// Both before, since opening a device can have effects, and after, for a race.
	if err := checkType(path, info, want); err != nil {
		return nil, err
	}
	file, err := openExactly(resolved, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY)
	if err != nil {
		return nil, openError(path, err)
	}
	info, err = file.Stat()
	if err == nil {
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
		return fault.Rejected.Because(reason.NotAFolder, "%s is not a folder.", path)
	case got == fs.ModeDir:
		return fault.Rejected.Because(reason.IsAFolder, "%s is a folder.", cmp.Or(path, "The worktree"))
	default:
		return fault.Rejected.Because(reason.SpecialFile, "%s is a pipe, a socket or a device, not a file.", path)
	}
}

var errMoved = errors.New("it was replaced while being opened")

func openError(path string, err error) error {
	switch {
	case errors.Is(err, errMoved):
		return ErrChanged
	case errors.Is(err, fs.ErrPermission):
		return fault.Forbidden.Because(reason.FileUnreadable, "Homebase has no permission to read %s.", path)
	default:
		return fault.NotFound.Because(reason.FileNotFound, "There is no file at %s.", strings.ReplaceAll(path, "\x00", `\0`))
	}
}

// ErrChanged means that a file is not the one that a caller began to read.
var ErrChanged = fault.Conflict.Because(reason.FileChanged, "File changed while loading. Open it again.")
