package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

var thisSystem = system{environment: environment}

// BootID changes when the computer restarts.
func BootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}

func signalIfOrphaned(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }

func processTable() (table []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, alive := lookUp(pid); alive {
			table = append(table, p)
		}
	}
	return table
}

func lookUp(pid int) (process, bool) {
	// These count from the field after the name, which may itself hold ") ".
	const state, parent, group, started = 0, 1, 2, 19
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started || fields[state] == "Z" {
		return process{}, false
	}
	p := process{identity: identity{PID: pid}}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.group, _ = strconv.Atoi(fields[group])
	p.Started, _ = strconv.ParseInt(fields[started], 10, 64)
	return p, true
}

func environment(pid int) []string {
	block, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return strings.Split(string(block), "\x00")
}
