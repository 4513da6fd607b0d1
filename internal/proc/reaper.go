// Package proc starts processes that do not outlive their owner, even if that crashes.
//
// A Reaper is for a process that lives long and gives its own commands new sessions, as an
// agent or a shell does. It finds all of those, and after a crash ends them at the next start.
// A Tether is for a single command. It needs no record and acts at once, but reaches only the
// command's process group.
package proc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/wait"
)

// ErrNotRecorded is why a Reaper did not even try to start a command.
var ErrNotRecorded = errors.New("the process could not be recorded")

// A Reaper starts families, and keeps a record of each until it is forgotten.
type Reaper struct {
	system       system
	records      records
	activity     chan struct{}
	stopTracking context.CancelFunc

	mu       sync.Mutex // guards families and their records
	families map[*Family]bool
}

// NewReaper first ends the families that the records in a folder name. Call Close.
func NewReaper(folder string) (*Reaper, error) { return newReaper(thisSystem, records(folder)) }

func newReaper(s system, folder records) (*Reaper, error) {
	if err := folder.reap(s); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	r := &Reaper{system: s, records: folder, activity: make(chan struct{}, 1), stopTracking: cancel, families: map[*Family]bool{}}
	if s.hidesEnvironments {
		go track(ctx, r.activity, r.recordDescendants)
	}
	return r, nil
}

// Start starts a command as the leader of a family. The caller waits for the command, ends
// the family unless it may live on, and then calls Forget.
func (r *Reaper) Start(command *exec.Cmd) (*Family, error) {
	f := newFamily(r.system, rand.Text())
	command.Env = append(command.Environ(), f.markEntry())
	command.SysProcAttr = cmp.Or(command.SysProcAttr, new(syscall.SysProcAttr))
	command.SysProcAttr.Setsid = true // This keeps the family off the user's terminal.
	signalIfOrphaned(command.SysProcAttr)

	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.records.save(f); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotRecorded, err)
	}
	crashpoint.Before(crashpoint.Spawn)
	err := command.Start()
	crashpoint.After(crashpoint.Spawn)
	if err != nil {
		r.records.remove(f)
		return nil, err
	}
	f.leader = identify(command.Process.Pid)
	f.add(f.leader)
	_ = r.records.save(f) // The mark alone will do.
	r.families[f] = true
	r.NoteActivity()
	return f, nil
}

// Forget removes a family's record, so that the next start leaves what remains of it alone.
func (r *Reaper) Forget(f *Family) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.families, f)
	r.records.remove(f)
}

// Close stops looking for new members. It ends no family.
func (r *Reaper) Close() { r.stopTracking() }

// A leader starts a command soon after a line that it wrote or read. So the process table
// is read often while lines pass, and ever more rarely afterwards.
const (
	minTrackInterval = 100 * time.Millisecond
	maxTrackInterval = 5 * time.Second
)

// track calls look some time after each activity, and goes on for as long as that
// returns true.
func track(ctx context.Context, activity <-chan struct{}, look func() (again bool)) {
	var interval time.Duration
	var due <-chan time.Time // nil while there is nothing to look at
	for {
		select {
		case <-activity:
			interval = minTrackInterval
			_ = wait.Sleep(ctx, interval)
		case <-due:
			interval = min(2*interval, maxTrackInterval)
		case <-ctx.Done():
			return
		}
		due = nil
		if look() {
			due = time.After(interval)
		}
	}
}

// NoteActivity says that a leader has read or written something. It never blocks.
func (r *Reaper) NoteActivity() { wait.Wake(r.activity) }

// recordDescendants is for macOS, which hides the environment of its own programs. A process
// whose whole group loses its parent between two calls is missed.
//
// It reads the process table once for all families, and reports whether there are any.
func (r *Reaper) recordDescendants() bool {
	table := processTable()
	r.mu.Lock()
	defer r.mu.Unlock()
	for f := range r.families {
		if f.observe(table) {
			_ = r.records.save(f) // It matters only if we crash.
		}
	}
	return len(r.families) > 0
}
