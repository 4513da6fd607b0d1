package child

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

func processAttributes() *syscall.SysProcAttr {
	// Its own session keeps the agent's commands off the user's terminal.
	return &syscall.SysProcAttr{Setsid: true}
}

func processTable() (table []liveProcess) {
	entries, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for i := range entries {
		if p, alive := fromKernel(&entries[i]); alive {
			table = append(table, p)
		}
	}
	return table
}

func lookUp(pid int) (liveProcess, bool) {
	entry, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return liveProcess{}, false
	}
	return fromKernel(entry)
}

func fromKernel(entry *unix.KinfoProc) (p liveProcess, alive bool) {
	const zombie = 5
	id := identity{PID: int(entry.Proc.P_pid), Started: entry.Proc.P_starttime.Nano()}
	return liveProcess{identity: id, parent: int(entry.Eproc.Ppid), group: int(entry.Eproc.Pgid)}, entry.Proc.P_stat != zombie
}

// environment includes the arguments, which share one block with it here.
func environment(pid int) []string {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(block), "\x00")
}
