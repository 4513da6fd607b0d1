package proc

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
)

// records is a folder with a file for each family, named for its mark.
type records string

// A record is what it takes to find a family after a crash.
type record struct {
	BootID  string
	Leader  identity `json:"Agent"`
	Members []identity
}

// save needs no flush: what a power cut loses, it also ends.
func (r records) save(f *Family) error {
	encoded, err := json.Marshal(record{BootID: BootID(), Leader: f.leader, Members: f.knownMembers()})
	if err != nil {
		return err
	}
	_ = os.Mkdir(string(r), 0o700) // In case it was removed. Its parent we must not bring back.
	// Not in place, where a crash or a full disk would cost the previous one.
	draft := r.path(f.mark + ".new")
	if err := os.WriteFile(draft, encoded, 0o600); err != nil {
		_ = os.Remove(draft)
		return err
	}
	return os.Rename(draft, r.path(f.mark))
}

func (r records) load(s system, mark string) *Family {
	f := newFamily(s, mark)
	var saved record
	encoded, _ := os.ReadFile(r.path(mark)) // The mark alone will do.
	if json.Unmarshal(encoded, &saved) == nil && saved.BootID == BootID() {
		f.leader = saved.Leader
		f.add(append(saved.Members, saved.Leader)...)
	}
	return f
}

func (r records) remove(f *Family) { _ = os.Remove(r.path(f.mark)) }

func (r records) path(name string) string { return filepath.Join(string(r), name) }

// reap ends every family that has a record.
func (r records) reap(s system) error {
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return fmt.Errorf("create the folder for process records: %w", err)
	}
	entries, err := os.ReadDir(string(r))
	if err != nil {
		return fmt.Errorf("list the process records: %w", err)
	}
	var reaping sync.WaitGroup
	for _, entry := range entries {
		reaping.Go(func() {
			f := r.load(s, entry.Name())
			f.End()
			r.remove(f)
			slog.Info("reaped a process left by a crash", "pid", f.leader.PID)
		})
	}
	reaping.Wait()
	return nil
}
