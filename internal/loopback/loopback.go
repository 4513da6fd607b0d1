// Package loopback opens ports that no other computer can reach.
package loopback

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// Parse reads an address, or else the usual one, and refuses any but loopback.
func Parse(address, usual string) (netip.AddrPort, error) {
	chosen, err := netip.ParseAddrPort(strings.Replace(cmp.Or(address, usual), "localhost:", "127.0.0.1:", 1))
	if err != nil || !chosen.Addr().IsLoopback() {
		return chosen, fault.Invalid.New("Homebase listens only on a loopback address and port, such as %s, not on %q.", usual, address)
	}
	return chosen, nil
}

// IsHost reports whether a host, without a port, can only be this computer.
func IsHost(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Listen opens an address. Given none, it opens the usual one, or a free port if
// that is taken.
func Listen(address, usual string) (*net.TCPListener, error) {
	chosen, err := Parse(address, usual)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(chosen))
	switch {
	case !errors.Is(err, syscall.EADDRINUSE):
		return listener, err
	case address == "":
		return Listen("127.0.0.1:0", usual)
	default:
		return nil, fault.Conflict.Because(reason.PortTaken, "The address %s is already in use. Choose another port with --listen; 0 picks a free one.", address)
	}
}
