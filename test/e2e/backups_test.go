package e2e_test

import (
	"os"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestABackupBringsNoRevokedDeviceBack(t *testing.T) {
	m := harness.Start(t)
	m.JoinNewRelay()
	for _, name := range []string{"lost", "kept"} {
		_, err := m.Pair(m.Invitation(), name)
		expect.NoError(t, err)
	}
	devices := m.DeviceIDs()
	database, backup := m.Dir().Data("gateway.db"), m.Dir().Data("backups/gateway.db.1")
	restoredAfter := func(change func()) []string {
		m.MustCLI("down")
		m.Write(backup, m.Read(database))
		m.Up()
		change()
		m.MustCLI("down")
		expect.NoError(t, os.Rename(backup, database))
		m.Up()
		return m.DeviceIDs()
	}
	expect.Equal(t, "after a revocation", restoredAfter(func() {
		expect.Equal(t, "revoking", expect.Reason(m.RevokeDevice(m.Ctx, &pb.RevokeDeviceRequest{DeviceId: devices[0]})), "")
	}), devices[1:])
	expect.Equal(t, "after leaving the relay", restoredAfter(func() {
		expect.Equal(t, "leaving", expect.Reason(m.LeaveRelay(m.Ctx, new(pb.LeaveRelayRequest))), "")
	}), nil)
}
