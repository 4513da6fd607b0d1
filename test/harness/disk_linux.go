package harness

import "golang.org/x/sys/unix"

// FillDisk makes every write of a service fail, as on a full disk, until free is
// called. Unlike a small file system, this needs no root.
func (m *Mesh) FillDisk(service string) (free func()) {
	m.t.Helper()
	pid := int(m.Service(service).GetPid())
	var usual unix.Rlimit
	Check(m.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual))
	Check(m.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 0, Max: usual.Max}, nil))
	return func() { Check(m.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}
