package proc

import (
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The kernel leaves out the environment of a restricted program, which all of the
// system's own are, /bin/zsh among them.
var thisSystem = system{environment: environment, hidesEnvironments: true}

// BootID changes when the computer restarts.
func BootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

// signalIfOrphaned does nothing, since macOS has no parent-death signal.
func signalIfOrphaned(*syscall.SysProcAttr) {}

func processTable() (table []process) {
	entries, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for i := range entries {
		if p, alive := fromKernel(&entries[i]); alive {
			table = append(table, p)
		}
	}
	return table
}

func lookUp(pid int) (process, bool) {
	entry, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return fromKernel(entry)
}

func fromKernel(entry *unix.KinfoProc) (p process, alive bool) {
	const zombie = 5
	id := identity{PID: int(entry.Proc.P_pid), Started: entry.Proc.P_starttime.Nano()}
	return process{identity: id, parent: int(entry.Eproc.Ppid), group: int(entry.Eproc.Pgid)}, entry.Proc.P_stat != zombie
}

// environment includes the arguments, which share one block with it here.
func environment(pid int) []string {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(block), "\x00")
}
