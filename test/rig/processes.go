package rig

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A Process is a live process of a world.
type Process struct {
	PID         int
	CommandLine string
}

// Processes lists those that have the world's HOME. It needs Linux.
func (w *World) Processes() (processes []Process) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		// One that exits meanwhile reads as empty.
		environment, _ := os.ReadFile(filepath.Join(folder, "environ"))
		if bytes.Contains(append([]byte{0}, environment...), []byte("\x00HOME="+w.Home+"\x00")) {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			arguments, _ := os.ReadFile(filepath.Join(folder, "cmdline"))
			processes = append(processes, Process{pid, strings.TrimSpace(strings.ReplaceAll(string(arguments), "\x00", " "))})
		}
	}
	return processes
}

// Find lists the processes whose command line starts with prefix.
func (w *World) Find(prefix string) (pids []int) {
	for _, process := range w.Processes() {
		if strings.HasPrefix(process.CommandLine, prefix) {
			pids = append(pids, process.PID)
		}
	}
	return pids
}
