package rig

import "golang.org/x/sys/unix"

// FillDisk makes a process's every write to a file fail, as on a full disk. Unlike a
// small file system, this needs no root. The children that it starts inherit this.
func FillDisk(pid int) error { return limitFiles(pid, 0) }

// FreeDisk undoes FillDisk.
func FreeDisk(pid int) error { return limitFiles(pid, unix.RLIM_INFINITY) }

func limitFiles(pid int, bytes uint64) error {
	var limit unix.Rlimit
	if err := unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &limit); err != nil {
		return err
	}
	limit.Cur = min(bytes, limit.Max)
	return unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil)
}
