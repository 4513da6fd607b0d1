package supervisor

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/homebase/homebase/internal/home"
)

// A pidFile lies outside the data folder, and the supervisor keeps it locked. It shows
// that a mesh is there even when the folder's own lock and sockets have been deleted.
// Anyone can write to /tmp, so a mesh that cannot have the file does without.
type pidFile struct {
	path string
	file *os.File // nil unless we hold it
}

func pidFileOf(dir home.Dir) *pidFile {
	// The folder may be gone, or be a link to one that is.
	path := filepath.Join(resolveExisting(filepath.Dir(string(dir))), filepath.Base(string(dir)))
	digest := sha256.Sum256([]byte(path))
	// Not $TMPDIR, on which two terminals may disagree.
	return &pidFile{path: fmt.Sprintf("/tmp/homebase-%d-%x.pid", os.Getuid(), digest[:8])}
}

// resolveExisting follows the links in as much of a path as exists.
func resolveExisting(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolveExisting(parent), filepath.Base(path))
	}
	return path
}

// open refuses whatever another user has put there.
func (p *pidFile) open(flags int) (*os.File, error) {
	file, err := os.OpenFile(p.path, flags|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	var stat syscall.Stat_t
	err = syscall.Fstat(int(file.Fd()), &stat)
	if err != nil || int(stat.Uid) != os.Getuid() || stat.Nlink != 1 {
		return nil, errors.Join(fmt.Errorf("%s is not ours", p.path), file.Close())
	}
	return file, nil
}

// holder returns the process id of the supervisor that holds it, if one does.
func (p *pidFile) holder() (pid string, held bool) {
	file, err := p.open(os.O_RDONLY)
	if err != nil {
		return "", false
	}
	defer file.Close()
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if !errors.Is(err, syscall.EWOULDBLOCK) {
		return "", false
	}
	content, _ := io.ReadAll(file)
	return strings.TrimSpace(string(content)), true
}

// renew takes the file, unless we hold it and no cleaner of /tmp has removed it.
func (p *pidFile) renew() {
	if p.inPlace() {
		return
	}
	file, err := p.open(os.O_RDWR | os.O_CREATE)
	if err != nil {
		return
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		return
	}
	writePID(file)
	_ = p.file.Close()
	p.file = file
}

func (p *pidFile) inPlace() bool {
	info, err := p.file.Stat()
	return err == nil && !heldFile{p.path, info}.lost()
}

func (p *pidFile) release() {
	if p.inPlace() {
		_ = os.Remove(p.path)
	}
	_ = p.file.Close()
}

// writePID is only for another's error message, so a full disk may fail it.
func writePID(lock *os.File) { _, _ = lock.WriteAt(fmt.Appendf(nil, "%-10d\n", os.Getpid()), 0) }
