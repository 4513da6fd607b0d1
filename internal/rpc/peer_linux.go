package rpc

import (
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// unconfined reports whether the process that connected sees the files that we see.
// A sandbox hides folders in a mount namespace of its own, which it cannot leave.
func unconfined(conn net.Conn) (verdict bool) {
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) { verdict = peerUnconfined(int(fd)) })
	return err == nil && verdict
}

func peerUnconfined(socket int) bool {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return false
	}
	if peer.Uid == 0 && os.Getuid() != 0 {
		return true // We may not look at root's processes, and no sandbox of ours makes one.
	}
	ours, ourErr := os.Stat("/proc/self/ns/mnt")
	theirs, theirErr := os.Stat(fmt.Sprintf("/proc/%d/ns/mnt", peer.Pid))
	return ourErr == nil && theirErr == nil && os.SameFile(ours, theirs) && peerAlive(socket)
}

// peerAlive rules out that the peer's process id has passed to another process.
func peerAlive(socket int) bool {
	process, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_PEERPIDFD)
	if err != nil {
		return errors.Is(err, unix.ENOPROTOOPT) // Linux before 6.5 cannot tell.
	}
	defer unix.Close(process)
	return unix.PidfdSendSignal(process, 0, nil, 0) == nil
}
