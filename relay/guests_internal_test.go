package relay

import (
	"net"
	"net/netip"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

// A fakeConn has an address, and notes that it was closed.
type fakeConn struct {
	net.Conn
	address string
	closed  bool
}

func (c *fakeConn) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.address))
}

func (c *fakeConn) Close() error {
	c.closed = true
	return nil
}

func TestSourceOf(t *testing.T) {
	for address, want := range map[string]string{
		"192.0.2.1:1":          "192.0.2.1/32",
		"[::ffff:192.0.2.1]:1": "192.0.2.1/32",
		"[2001:db8::1:2]:1":    "2001:db8::/64",
	} {
		expect.Equal(t, address, sourceOf(&fakeConn{address: address}).String(), want)
	}
}

func TestAFloodEvictsItself(t *testing.T) {
	guests := &newNode(DefaultTimers(), nil).guests
	bystander, first := &fakeConn{address: "192.0.2.1:1"}, &fakeConn{address: "192.0.2.2:1"}
	guests.add(t.Context(), bystander)
	guests.add(t.Context(), first)
	for range maxGuests {
		guests.add(t.Context(), &fakeConn{address: first.address})
	}
	expect.Equal(t, "the bystander, the flood's first, all", []any{bystander.closed, first.closed, guests.size()}, []any{false, true, maxGuests})
}
