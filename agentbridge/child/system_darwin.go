package child

import (
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// BootID changes when the computer restarts.
func BootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

func processAttributes() *syscall.SysProcAttr {
	// Its own session keeps the agent's commands off the user's terminal.
	return &syscall.SysProcAttr{Setsid: true}
}

func processIDs() (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for _, p := range processes {
		pids = append(pids, int(p.Proc.P_pid))
	}
	return pids
}

func lookUp(pid int) (liveProcess, bool) {
	const zombie = 5
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || p.Proc.P_stat == zombie {
		return liveProcess{}, false
	}
	return liveProcess{identity{pid, p.Proc.P_starttime.Nano()}, int(p.Eproc.Ppid)}, true
}

// environment includes the arguments, which share one block with it here.
func environment(pid int) []string {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(block), "\x00")
}
