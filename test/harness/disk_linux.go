package harness

import (
	"golang.org/x/sys/unix"

	"github.com/homebase/homebase/test/expect"
)

// FillDisk makes every write of a service fail, as on a full disk, until free is
// called. Unlike a small file system, this needs no root.
func (m *Mesh) FillDisk(service string) (free func()) {
	m.t.Helper()
	pid := int(m.Service(service).GetPid())
	var usual unix.Rlimit
	expect.NoError(m.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual))
	expect.NoError(m.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 0, Max: usual.Max}, nil))
	return func() { expect.NoError(m.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}
