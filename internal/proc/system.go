package proc

// A system is what the operating system lets us know about other processes.
type system struct {
	// environment returns a process's variables, each as NAME=value.
	environment func(pid int) []string
	// hidesEnvironments is set if it returns none for some programs. The mark does not
	// find those, so they have to be seen while their parents live.
	hidesEnvironments bool
}

// An identity tells a process from a later one with the same id.
type identity struct {
	PID     int
	Started int64
}

// A process is an entry of the system's process table that is no zombie.
type process struct {
	identity
	parent, group int
}

func identify(pid int) identity {
	started, _ := StartTime(pid)
	return identity{pid, started}
}

// StartTime returns when a process started, in the system's own unit.
func StartTime(pid int) (started int64, alive bool) {
	p, alive := lookUp(pid)
	return p.Started, alive
}

func (id identity) alive() bool {
	p, ok := lookUp(id.PID)
	return ok && p.identity == id
}
