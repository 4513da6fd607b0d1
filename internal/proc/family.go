package proc

import (
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// MarkVariable is set for each family to a value of its own. Commands inherit it,
// which is how they are found once their parents are gone.
const MarkVariable = "HOMEBASE_AGENT_MARK"

const (
	// TermTimeout is how long a leader has between SIGTERM and SIGKILL, to save its work.
	TermTimeout = time.Second
	killTimeout = 3 * time.Second
	exitPoll    = 5 * time.Millisecond
)

// A Family is a process that a Reaper started, its leader, and all that the leader started.
// Members are found by id and start time, by the mark, or by descent from either. Never by name.
type Family struct {
	system system
	mark   string
	leader identity // zero if a crash came before it was recorded

	mu sync.Mutex // guards known
	// known holds the members that have been seen, and need no mark to be found again.
	// Each has its variables or, if those are hidden or cleared, its parent's.
	known map[identity][]string
}

func newFamily(s system, mark string) *Family {
	return &Family{system: s, mark: mark, known: map[identity][]string{}}
}

// Mark returns the family's value of MarkVariable.
func (f *Family) Mark() string { return f.mark }

func (f *Family) markEntry() string { return MarkVariable + "=" + f.mark }

func (f *Family) add(members ...identity) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, member := range members {
		f.known[member] = nil
	}
}

func (f *Family) knownMembers() []identity {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Keys(f.known))
}

// Observe notes the present members, so that End finds even those without the mark
// after their parents have exited.
func (f *Family) Observe() { f.observe(processTable()) }

// observe learns the children of known members and the rest of their process groups,
// and reports whether there were any.
func (f *Family) observe(table []process) (grew bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.known, func(member identity, _ []string) bool { return !member.alive() })
	found := slices.DeleteFunc(slices.Clone(table), func(p process) bool { return !f.knowsLocked(p) })
	for i := 0; i < len(found); i++ {
		member := found[i]
		for _, p := range table {
			related := p.parent == member.PID || p.group == member.group
			if !related || f.knowsLocked(p) {
				continue
			}
			variables := f.system.environment(p.PID)
			if p.parent == member.PID && !slices.Contains(variables, f.markEntry()) {
				variables = f.known[member.identity]
			}
			f.known[p.identity] = variables
			found = append(found, p)
			grew = true
		}
	}
	return grew
}

func (f *Family) knowsLocked(p process) bool {
	_, ok := f.known[p.identity]
	return ok
}

// End asks the leader to exit, then kills whatever remains of the family.
func (f *Family) End() {
	f.Observe()
	// To kill(2), an id of 0 would mean our own group.
	if f.leader.PID != 0 && f.leader.alive() {
		_ = syscall.Kill(f.leader.PID, syscall.SIGTERM)
		pollUntil(TermTimeout, func() bool { return !f.leader.alive() })
	}
	f.Kill()
}

// Kill kills the members that have all the variables, each given as NAME=value, and
// their descendants. It returns when they are gone.
func (f *Family) Kill(variables ...string) {
	var targets []identity
	pollUntil(killTimeout, func() bool {
		targets = withDescendants(processTable(), func(p process) bool {
			return slices.Contains(targets, p.identity) || f.isMemberWith(p, variables)
		})
		for _, member := range targets {
			_ = syscall.Kill(member.PID, syscall.SIGKILL)
		}
		return len(targets) == 0
	})
}

func (f *Family) isMemberWith(p process, variables []string) bool {
	has := f.system.environment(p.PID)
	if !slices.Contains(has, f.markEntry()) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if !f.knowsLocked(p) {
			return false
		}
		has = f.known[p.identity]
	}
	return !slices.ContainsFunc(variables, func(variable string) bool { return !slices.Contains(has, variable) })
}

// withDescendants returns the chosen processes and their descendants, but never ours.
func withDescendants(table []process, chosen func(process) bool) (found []identity) {
	children := map[int][]identity{}
	for _, p := range table {
		switch {
		case p.PID == os.Getpid():
		case chosen(p):
			found = append(found, p.identity)
		default:
			children[p.parent] = append(children[p.parent], p.identity)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].PID]...)
	}
	return found
}

// pollUntil stands in for wait(2), which works only on one's own children.
func pollUntil(timeout time.Duration, done func() bool) {
	for deadline := time.Now().Add(timeout); !done() && time.Now().Before(deadline); {
		time.Sleep(exitPoll)
	}
}
