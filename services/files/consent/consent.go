// Package consent deals with the folders that macOS opens to a program only once the
// user has agreed. Until someone at the computer answers, any look inside one blocks.
package consent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// A Guard keeps calls from waiting on the user for ever. Its zero value guards nothing.
type Guard struct {
	folders []string
	// open is the access that makes the system ask.
	open func(path string) error

	mu     sync.Mutex        // guards probes
	probes map[string]*probe // those under way, by guarded folder
}

// A probe is one access, which all callers share so that only one thread blocks.
type probe struct {
	began time.Time
	done  chan struct{}
	err   error // set before done is closed
}

// For returns the guard for an operating system, named as in GOOS.
func For(goos string) *Guard {
	if goos != "darwin" {
		return new(Guard)
	}
	guard := &Guard{folders: []string{"/Volumes/*"}, open: openAndClose, probes: map[string]*probe{}}
	if userHome, err := os.UserHomeDir(); err == nil {
		for _, name := range []string{"Desktop", "Documents", "Downloads", "Library/Mobile Documents", "Library/CloudStorage/*"} {
			guard.folders = append(guard.folders, filepath.Join(userHome, name))
		}
	}
	return guard
}

func openAndClose(path string) error {
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	return folder.Close()
}

// Folder returns the guarded folder that a path is in or links into, or "". It looks
// inside no guarded folder.
func (g *Guard) Folder(path string) string {
	if len(g.folders) == 0 {
		return ""
	}
	const maxLinks = 32
	walked, names := "/", strings.Split(path, "/")
	for links := 0; len(names) > 0 && links < maxLinks; {
		next := filepath.Join(walked, names[0])
		names = names[1:]
		if g.guards(next) {
			return next
		}
		target, err := os.Readlink(next)
		if err != nil {
			walked = next
			continue
		}
		if filepath.IsAbs(target) {
			walked = "/"
		}
		names = append(strings.Split(target, "/"), names...)
		links++
	}
	return ""
}

// guards takes a folder that ends in * for each of the folders in its parent.
func (g *Guard) guards(path string) bool {
	for _, folder := range g.folders {
		if strings.EqualFold(folder, path) || strings.EqualFold(folder, filepath.Join(filepath.Dir(path), "*")) {
			return true
		}
	}
	return false
}

// Check has the system ask about a folder, if it must. It gives up once the question
// has been open for so long, and leaves it on the screen.
func (g *Guard) Check(ctx context.Context, path string, timeout time.Duration) error {
	folder := g.Folder(path)
	if folder == "" {
		return nil
	}
	p := g.probe(folder, path)
	select {
	case <-p.done:
	case <-time.After(time.Until(p.began.Add(timeout))):
		return fault.Forbidden.Because(reason.AccessPending,
			"macOS has not yet let Homebase into %s. Answer its question on the computer's own screen, and try again.", folder)
	case <-ctx.Done():
		return ctx.Err()
	}
	if errors.Is(p.err, syscall.EPERM) {
		return fault.Forbidden.Because(reason.AccessDenied,
			"macOS keeps Homebase out of %s. Allow it in System Settings, under Privacy & Security, Files & Folders.", folder)
	}
	return nil // The caller meets any other error itself.
}

func (g *Guard) probe(folder, path string) *probe {
	g.mu.Lock()
	defer g.mu.Unlock()
	if p := g.probes[folder]; p != nil {
		return p
	}
	p := &probe{began: time.Now(), done: make(chan struct{})}
	g.probes[folder] = p
	go func() {
		p.err = g.open(path)
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.probes, folder)
		close(p.done)
	}()
	return p
}
