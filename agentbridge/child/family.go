package child

import (
	"os"
	"slices"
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

// An identity tells a process from a later one with the same id.
type identity struct {
	PID     int
	Started int64
}

// A liveProcess is an entry of the system's process table that is no zombie.
type liveProcess struct {
	identity
	parent int
}

func identify(pid int) identity {
	p, _ := lookUp(pid)
	return identity{pid, p.Started}
}

// StartOf returns when a process started, in the system's own unit.
func StartOf(pid int) (started int64, alive bool) {
	p, alive := lookUp(pid)
	return p.Started, alive
}

func (id identity) alive() bool {
	p, ok := lookUp(id.PID)
	return ok && p.identity == id
}

// A family is an agent and all that it started.
type family struct {
	Mark   string
	BootID string
	Agent  identity
}

// end asks the agent to exit, then kills whatever remains of the family.
func (f family) end() {
	var known []identity
	if f.BootID == BootID() && f.Agent.alive() {
		// A command that cleared its environment is known only by its parent.
		known = f.members([]identity{f.Agent})
		_ = syscall.Kill(f.Agent.PID, syscall.SIGTERM)
		pollUntil(termTimeout, func() bool { return !f.Agent.alive() })
	}
	f.kill(known)
}

// kill ends the members that have all the variables, or are known.
func (f family) kill(known []identity, variables ...string) {
	pollUntil(killTimeout, func() bool {
		known = f.members(known, variables...)
		for _, member := range known {
			_ = syscall.Kill(member.PID, syscall.SIGKILL)
		}
		return len(known) == 0
	})
}

// members returns the live processes that are known or marked, and their
// descendants.
func (f family) members(known []identity, variables ...string) (members []identity) {
	variables = append(slices.Clip(variables), MarkVariable+"="+f.Mark)
	marked := func(pid int) bool {
		has := environment(pid)
		return !slices.ContainsFunc(variables, func(variable string) bool { return !slices.Contains(has, variable) })
	}
	children := map[int][]identity{}
	for _, pid := range processIDs() {
		p, ok := lookUp(pid)
		switch {
		case !ok, pid == os.Getpid():
		case slices.Contains(known, p.identity), marked(pid):
			members = append(members, p.identity)
		default:
			children[p.parent] = append(children[p.parent], p.identity)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].PID]...)
	}
	return members
}

// pollUntil stands in for wait(2), which works only on one's own children.
func pollUntil(timeout time.Duration, done func() bool) {
	for deadline := time.Now().Add(timeout); !done() && time.Now().Before(deadline); {
		time.Sleep(exitPoll)
	}
}
