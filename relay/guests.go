package relay

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
)

// maxGuests bounds the connections that have shown no pass, those for the page included.
const maxGuests = 1024

// A guestList holds the connections that have shown no pass. A full one never turns a
// newcomer away: it evicts the oldest guest of the address that has the most. So a flood
// evicts itself, and behind a proxy, where all share one address, it evicts those who
// linger, which a client with a pass does not.
type guestList struct {
	mu       sync.Mutex
	byConn   map[net.Conn]*guest
	bySource map[netip.Prefix][]*guest
}

type guest struct {
	conn   net.Conn
	source netip.Prefix
	// link is set once the guest can be told why it must go.
	link *link
}

type guestKey struct{}

func sourceOf(conn net.Conn) netip.Prefix {
	remote, _ := netip.ParseAddrPort(conn.RemoteAddr().String()) // What is not IP counts as one source.
	address := remote.Addr().Unmap()
	source, _ := address.Prefix(min(address.BitLen(), 64)) // One IPv6 host has a whole /64.
	return source
}

func (l *guestList) add(ctx context.Context, conn net.Conn) context.Context {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.byConn) >= maxGuests {
		l.evict()
	}
	g := &guest{conn: conn, source: sourceOf(conn)}
	l.byConn[conn] = g
	l.bySource[g.source] = append(l.bySource[g.source], g)
	return context.WithValue(ctx, guestKey{}, g)
}

func (l *guestList) evict() {
	var most []*guest
	for _, guests := range l.bySource {
		if len(guests) > len(most) {
			most = guests
		}
	}
	oldest := most[0]
	l.remove(oldest.conn)
	if oldest.link != nil {
		oldest.link.hangUp(errTooManyGuests)
	} else if secured, ok := oldest.conn.(*tls.Conn); ok {
		secured.NetConn().Close() // Closing the TLS would wait to say so.
	} else {
		oldest.conn.Close()
	}
}

// onStateChange sees a connection end that never became a WebSocket.
func (l *guestList) onStateChange(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		l.leave(conn)
	}
}

func (l *guestList) upgrade(g *guest, link *link) {
	l.mu.Lock()
	defer l.mu.Unlock()
	g.link = link
}

func (l *guestList) leave(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(conn)
}

func (l *guestList) remove(conn net.Conn) {
	if g := l.byConn[conn]; g != nil {
		delete(l.byConn, conn)
		removeFrom(l.bySource, g.source, g)
	}
}

func (l *guestList) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.byConn)
}

// removeFrom takes a value out of its key's list, and leaves no empty list behind.
func removeFrom[K, V comparable](lists map[K][]V, key K, value V) {
	lists[key] = slices.DeleteFunc(lists[key], func(other V) bool { return other == value })
	if len(lists[key]) == 0 {
		delete(lists, key)
	}
}
