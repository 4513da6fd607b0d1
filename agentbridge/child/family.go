package child

import (
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// MarkVariable is set for each agent to a value of its own. Commands inherit it,
// which is how they are found once their parents are gone.
const MarkVariable = "HOMEBASE_AGENT_MARK"

const (
	// termTimeout is how long an agent gets to save its history.
	termTimeout = time.Second
	killTimeout = 3 * time.Second
	exitPoll    = 5 * time.Millisecond
)

// A family is an agent and all that it started.
type family struct {
	system system
	mark   string
	agent  identity

	mu sync.Mutex
	// known holds the members that have been seen, and need no mark to be found again.
	// Each has its variables or, if those are hidden or cleared, its parent's.
	known map[identity][]string
}

func newFamily(s system, mark string) *family {
	return &family{system: s, mark: mark, known: map[identity][]string{}}
}

// add makes processes known.
func (f *family) add(members ...identity) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, member := range members {
		f.known[member] = nil
	}
}

func (f *family) knownMembers() []identity {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Keys(f.known))
}

// observe learns the children of known members and the rest of their process groups,
// and reports whether there were any.
func (f *family) observe(table []liveProcess) (grew bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.known, func(member identity, _ []string) bool { return !member.alive() })
	found := slices.DeleteFunc(slices.Clone(table), func(p liveProcess) bool { return !f.knows(p) })
	for i := 0; i < len(found); i++ {
		member := found[i]
		for _, p := range table {
			if p.parent != member.PID && p.group != member.group || f.knows(p) {
				continue
			}
			variables := f.system.environment(p.PID)
			if p.parent == member.PID && !slices.Contains(variables, f.markVariable()) {
				variables = f.known[member.identity]
			}
			f.known[p.identity] = variables
			found, grew = append(found, p), true
		}
	}
	return grew
}

// knows needs f.mu held.
func (f *family) knows(p liveProcess) bool {
	_, ok := f.known[p.identity]
	return ok
}

func (f *family) markVariable() string { return MarkVariable + "=" + f.mark }

// end asks the agent to exit, then kills whatever remains of the family.
func (f *family) end() {
	f.observe(processTable())
	// Without a record of its start there is no agent, and 0 would mean our own group.
	if f.agent.PID != 0 && f.agent.alive() {
		_ = syscall.Kill(f.agent.PID, syscall.SIGTERM)
		pollUntil(termTimeout, func() bool { return !f.agent.alive() })
	}
	f.kill()
}

// kill ends the members that have all the variables, and their descendants.
func (f *family) kill(variables ...string) {
	var doomed []identity
	pollUntil(killTimeout, func() bool {
		doomed = withDescendants(processTable(), func(p liveProcess) bool {
			return slices.Contains(doomed, p.identity) || f.isMemberWith(p, variables)
		})
		for _, member := range doomed {
			_ = syscall.Kill(member.PID, syscall.SIGKILL)
		}
		return len(doomed) == 0
	})
}

func (f *family) isMemberWith(p liveProcess, variables []string) bool {
	has := f.system.environment(p.PID)
	if !slices.Contains(has, f.markVariable()) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if !f.knows(p) {
			return false
		}
		has = f.known[p.identity]
	}
	return !slices.ContainsFunc(variables, func(variable string) bool { return !slices.Contains(has, variable) })
}

// withDescendants returns the chosen processes and their descendants, but never ours.
func withDescendants(table []liveProcess, chosen func(liveProcess) bool) (found []identity) {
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
