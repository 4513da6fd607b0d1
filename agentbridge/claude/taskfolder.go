package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	taskExtension = ".output"
	// maxUnclaimed bounds the files that are held for commands not yet known.
	maxUnclaimed = 64
	// claimDelay is how long a file must live before it is given to the only
	// command that runs. By then, Claude has told us of any other.
	claimDelay = 200 * time.Millisecond
)

// A taskFolder opens each command's file as it appears, since Claude deletes it
// when the command ends. The layout is internal to Claude, so all that uses this
// must also work with no file.
type taskFolder struct {
	path    string
	watcher *fsnotify.Watcher

	mu        sync.Mutex // guards the rest, and may be taken under the conversation's
	unclaimed []heldFile
	claimed   map[string]bool // nil once the folder is closed
}

type heldFile struct {
	*taskFile
	since time.Time
	// doubtful is set if it may be the file of a command that has ended.
	doubtful bool
}

// watchTasks calls claimable some time after each file appears.
func watchTasks(path string, claimable func()) (*taskFolder, error) {
	t := &taskFolder{path: path, claimed: map[string]bool{}}
	if err := os.MkdirAll(t.path, 0o700); err != nil {
		return t, err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return t, fmt.Errorf("start a watcher: %w", err)
	}
	t.watcher = watcher
	go func() {
		for event := range t.watcher.Events {
			if id, ok := strings.CutSuffix(filepath.Base(event.Name), taskExtension); ok && event.Has(fsnotify.Create) {
				t.hold(id)
				time.AfterFunc(claimDelay, claimable)
			}
		}
	}()
	go func() {
		for range t.watcher.Errors { //nolint:revive // An overflow costs only the files that it hid.
		}
	}()
	return t, t.watcher.Add(t.path)
}

func (t *taskFolder) hold(id string) {
	file, err := openTaskFile(id, filepath.Join(t.path, id+taskExtension))
	if err != nil {
		return // The command was quicker.
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.claimed == nil || t.claimed[id] {
		_ = file.Close()
		return
	}
	t.unclaimed = append(t.unclaimed, heldFile{taskFile: file, since: time.Now()})
	if len(t.unclaimed) > maxUnclaimed {
		_ = t.unclaimed[0].Close()
		t.unclaimed = t.unclaimed[1:]
	}
}

// claim hands over the file that choose picks, if it picks one.
func (t *taskFolder) claim(choose func([]heldFile) *taskFile) *taskFile {
	t.mu.Lock()
	defer t.mu.Unlock()
	file := choose(slices.Clone(t.unclaimed))
	t.unclaimed = slices.DeleteFunc(t.unclaimed, func(held heldFile) bool { return held.taskFile == file })
	if file != nil && t.claimed != nil {
		t.claimed[file.id] = true
	}
	return file
}

// byID returns a task's file, or nil.
func (t *taskFolder) byID(id string) *taskFile {
	return t.claim(func(held []heldFile) *taskFile {
		if i := slices.IndexFunc(held, func(f heldFile) bool { return f.id == id }); i >= 0 {
			return held[i].taskFile
		}
		file, _ := openTaskFile(id, filepath.Join(t.path, filepath.Base(id)+taskExtension))
		return file
	})
}

// onlyRunning returns the file of the one command that runs, or nil.
func (t *taskFolder) onlyRunning() *taskFile {
	return t.claim(func(held []heldFile) *taskFile {
		held = slices.DeleteFunc(held, func(f heldFile) bool { return !f.running() })
		if len(held) != 1 || held[0].doubtful || time.Since(held[0].since) < claimDelay {
			return nil
		}
		return held[0].taskFile
	})
}

// byResult returns the file that a result was made from. If files that differ fit
// it, there is no telling which, and it returns nil.
func (t *taskFolder) byResult(result commandResult) *taskFile {
	return t.claim(func(held []heldFile) *taskFile {
		held = slices.DeleteFunc(held, func(f heldFile) bool { return !result.fits(f.taskFile) })
		// Claude deletes a file just before its result, or rarely just after.
		if ended := slices.DeleteFunc(slices.Clone(held), heldFile.running); len(ended) > 0 {
			held = ended
		} else if result.text == "" {
			return nil // So has any command that has yet to print.
		}
		if len(held) == 0 {
			return nil
		}
		first, size := held[0].taskFile, held[0].size()
		if slices.ContainsFunc(held[1:], func(f heldFile) bool { return f.size() != size || f.sum(size) != first.sum(size) }) {
			return nil
		}
		return first
	})
}

// doubtAll keeps the files held so far from being given to a command on a guess.
func (t *taskFolder) doubtAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range t.unclaimed {
		t.unclaimed[i].doubtful = true
	}
}

// dropEnded lets go of the files that no result will ask for any more.
func (t *taskFolder) dropEnded() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unclaimed = slices.DeleteFunc(t.unclaimed, func(f heldFile) bool {
		if f.running() {
			return false
		}
		_ = f.Close()
		return true
	})
}

func (t *taskFolder) close() {
	if t.watcher == nil {
		return
	}
	_ = t.watcher.Close()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, held := range t.unclaimed {
		_ = held.Close()
	}
	t.unclaimed, t.claimed = nil, nil
	// We may have made these. Neither goes unless it is empty.
	_ = os.Remove(t.path)
	_ = os.Remove(filepath.Dir(t.path))
}
