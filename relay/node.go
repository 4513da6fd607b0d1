package relay

import (
	"context"
	"crypto/rand"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/relay/store"
)

// storageTimeout bounds what one message asks of the stores.
const storageTimeout = 5 * time.Second

// A node is one process of a relay.
type node struct {
	Timers
	id         devicelink.ID
	store      *store.Store
	peers      peers
	guests     guestList
	metrics    metrics
	serving    sync.WaitGroup
	queueBytes int

	// following is held to bring the clients up to the rows' latest revision.
	following sync.Mutex

	// mu guards the following, and all that they lead to. Nothing under it waits.
	mu          sync.Mutex
	revision    int64
	stopped     bool
	clientCount int
	clients     map[devicelink.Hash][]*client
	desktops    map[devicelink.ID]*client
	channels    map[devicelink.ID]*channel
	routes      map[devicelink.ID]*route
}

func newNode(timers Timers, rows *store.Store) *node {
	return &node{
		Timers: timers, id: newID(), store: rows, peers: noPeers{}, queueBytes: defaultQueueBytes,
		metrics: metrics{refusals: map[int]int64{}},
		guests:  guestList{byConn: map[net.Conn]*guest{}, bySource: map[netip.Prefix][]*guest{}},
		clients: map[devicelink.Hash][]*client{}, desktops: map[devicelink.ID]*client{},
		channels: map[devicelink.ID]*channel{}, routes: map[devicelink.ID]*route{},
	}
}

func newID() (id devicelink.ID) {
	_, _ = rand.Read(id[:]) // It never fails.
	return id
}

func (n *node) locked(work func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	work()
}

// withStorage runs work on the stores, and returns an error that a client may see.
func withStorage(work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), storageTimeout)
	defer cancel()
	return publicError(work(ctx))
}

// drop ends a client's link with a reason. It needs mu.
func (n *node) drop(c *client, reason error) {
	c.hangUp(reason)
	n.detach(c)
}

// detach ends all that leads to a client. It needs mu.
func (n *node) detach(c *client) {
	if c.detached {
		return
	}
	c.detached = true
	c.heartbeat.Stop()
	n.expireAt(c, 0)
	removeFrom(n.clients, c.pass, c)
	n.clientCount--
	if n.desktops[c.pass.ID()] == c {
		delete(n.desktops, c.pass.ID())
	}
	for _, ch := range c.channels {
		n.closeAtDesktop(ch)
	}
	for _, r := range c.routes {
		n.closeRoute(r, errReconnecting)
	}
}

// expireAt drops a client at a time, or never if that is zero. It needs mu.
func (n *node) expireAt(c *client, unixMilli int64) {
	if c.expiry != nil {
		c.expiry.Stop()
	}
	if unixMilli != 0 {
		c.expiry = time.AfterFunc(time.Until(time.UnixMilli(unixMilli)), func() {
			n.locked(func() { n.drop(c, store.ErrUnknownPass) })
		})
	}
}

// followChanges drops the clients whose passes any process has dropped.
func (n *node) followChanges(ctx context.Context) {
	n.following.Lock()
	defer n.following.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storageTimeout)
	defer cancel()
	changed, latest, err := n.store.Changes(ctx, n.revision)
	if publicError(err) != nil || len(changed) == 0 {
		return
	}
	// Whoever is admitted from here on sees that the revision has moved, and checks again.
	previous := n.revision
	n.locked(func() {
		n.revision = latest
		changed = slices.DeleteFunc(changed, func(pass devicelink.Hash) bool { return n.clients[pass] == nil })
	})
	for _, pass := range changed {
		if publicError(n.recheck(ctx, pass)) != nil {
			n.locked(func() { n.revision = previous })
			return
		}
	}
}

// recheck holds the clients with a pass to what the rows say of it now.
func (n *node) recheck(ctx context.Context, pass devicelink.Hash) error {
	holder, err := n.store.Holder(ctx, pass)
	if err != nil && !fault.Is(err, fault.Unauthorized) {
		return err
	}
	n.locked(func() {
		for _, c := range slices.Clone(n.clients[pass]) {
			if holder.Account == c.Account && holder.Desktop == c.Desktop {
				n.expireAt(c, holder.ExpiresAt)
			} else {
				n.drop(c, store.ErrUnknownPass)
			}
		}
	})
	return nil
}

// stop tells every client, and returns once all have gone.
func (n *node) stop() {
	n.locked(func() { n.stopped = true })
	_ = withStorage(func(ctx context.Context) error { return n.store.Seen(ctx, desktopIDs(n.presences())...) }) // It is logged.
	n.locked(func() {
		for _, clients := range n.clients {
			for _, c := range slices.Clone(clients) {
				n.drop(c, errStopping)
			}
		}
	})
	n.serving.Wait()
}
