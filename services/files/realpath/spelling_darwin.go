package realpath

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// askSpelling opens the file and asks for its path. It leaves alone a device, which
// opening could set off, and a file with several names, of which it could get any.
func askSpelling(path string) (string, bool) {
	var info unix.Stat_t
	if err := unix.Lstat(path, &info); err != nil {
		return "", false
	}
	kind := info.Mode & unix.S_IFMT
	if kind != unix.S_IFDIR && (kind != unix.S_IFREG || info.Nlink > 1) {
		return "", false
	}
	fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", false
	}
	defer unix.Close(fd)

	// The address travels as an int, so the buffer must not move meanwhile.
	spelled := new([unix.PathMax]byte)
	var pinner runtime.Pinner
	pinner.Pin(spelled)
	defer pinner.Unpin()
	_, err = unix.FcntlInt(uintptr(fd), unix.F_GETPATH, int(uintptr(unsafe.Pointer(spelled))))
	return unix.ByteSliceToString(spelled[:]), err == nil
}
