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

// A lobby holds the connections that have shown no pass. A full one never turns a
// newcomer away: it evicts the oldest guest of the address that has the most. So a flood
// evicts itself, and behind a proxy, where all share one address, it evicts those who
// linger, which a client with a pass does not.
type lobby struct {
	mu       sync.Mutex
	guests   map[net.Conn]*guest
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

func (l *lobby) enter(ctx context.Context, conn net.Conn) context.Context {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.guests) >= maxGuests {
		l.evict()
	}
	g := &guest{conn: conn, source: sourceOf(conn)}
	l.guests[conn], l.bySource[g.source] = g, append(l.bySource[g.source], g)
	return context.WithValue(ctx, guestKey{}, g)
}

func (l *lobby) evict() {
	var most []*guest
	for _, guests := range l.bySource {
		if len(guests) > len(most) {
			most = guests
		}
	}
	oldest := most[0]
	l.remove(oldest.conn)
	if oldest.link != nil {
		oldest.link.hangUp(errCrowded)
	} else if secured, ok := oldest.conn.(*tls.Conn); ok {
		secured.NetConn().Close() // Closing the TLS would wait to say so.
	} else {
		oldest.conn.Close()
	}
}

// follow sees a connection end that never became a WebSocket.
func (l *lobby) follow(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		l.leave(conn)
	}
}

func (l *lobby) upgrade(g *guest, link *link) {
	l.mu.Lock()
	defer l.mu.Unlock()
	g.link = link
}

func (l *lobby) leave(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(conn)
}

func (l *lobby) remove(conn net.Conn) {
	g := l.guests[conn]
	if g == nil {
		return
	}
	delete(l.guests, conn)
	removeFrom(l.bySource, g.source, g)
}

func (l *lobby) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.guests)
}

// removeFrom takes a value out of its key's list, and leaves no empty list behind.
func removeFrom[K, V comparable](lists map[K][]V, key K, value V) {
	if lists[key] = slices.DeleteFunc(lists[key], func(other V) bool { return other == value }); len(lists[key]) == 0 {
		delete(lists, key)
	}
}
