package harness

import (
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

// FillDisk makes every write of a service fail until free is called.
func (m *Mesh) FillDisk(service string) (free func()) {
	m.t.Helper()
	pid := int(m.Service(service).GetPid())
	expect.NoError(m.t, rig.FillDisk(pid))
	return func() { expect.NoError(m.t, rig.FreeDisk(pid)) }
}
