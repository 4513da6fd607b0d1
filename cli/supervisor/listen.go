package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"strings"
	"syscall"

	"github.com/homebase/homebase/internal/fault"
)

// DefaultAddress is where the gateway listens unless that is taken.
const DefaultAddress = "127.0.0.1:7417"

func listenPort(address string) (*net.TCPListener, error) {
	chosen, err := netip.ParseAddrPort(strings.Replace(cmp.Or(address, DefaultAddress), "localhost:", "127.0.0.1:", 1))
	if err != nil || !chosen.Addr().IsLoopback() {
		return nil, fault.Invalid.New("Homebase listens only on a loopback address and port, such as %s, not on %q.", DefaultAddress, address)
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(chosen))
	switch {
	case !errors.Is(err, syscall.EADDRINUSE):
		return listener, err
	case address == "":
		return listenPort("127.0.0.1:0")
	default:
		return nil, fault.Conflict.Because("PORT_TAKEN", "The address %s is already in use. Choose another port with --listen; 0 picks a free one.", address)
	}
}

// listenSocket needs the folder's lock held, which is what makes any socket that
// is already there a stale one.
func listenSocket(path string) (*net.UnixListener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("remove a stale socket: %w", err)
	}
	return net.ListenUnix("unix", &net.UnixAddr{Name: path})
}
