package relay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/relay/cluster"
	"github.com/homebase/homebase/relay/store"
)

// renewal is how often a node says again which desktops it has. It matters only for
// what a killed node leaves behind.
func (n *node) renewal() time.Duration { return 20 * n.Heartbeat }

func (n *node) presenceOf(desktop *client) cluster.Presence {
	return cluster.Presence{Desktop: desktop.pass.ID(), Node: n.id, Link: desktop.id}
}

// announce makes this link the desktop's, on every node.
func (n *node) announce(ctx context.Context, desktop *client) error {
	if err := n.rows.Seen(ctx, desktop.pass.ID()); err != nil {
		return err
	}
	previous, err := n.peers.Claim(ctx, n.presenceOf(desktop))
	if previous != (cluster.Presence{}) {
		n.replace(previous)
	}
	return err
}

func (n *node) replace(old cluster.Presence) {
	n.locked(func() { n.post(old.Node, signalTo(toReplaced, devicelink.Signal{Self: old.Desktop, Peer: old.Link})) })
}

// withdraw stores the time first, so that a device that is told finds the desktop reconnecting.
func (n *node) withdraw(desktop *client) {
	if n.has(n.presenceOf(desktop)) {
		_ = stored(func(ctx context.Context) error { return n.rows.Seen(ctx, desktop.pass.ID()) }) // It is logged.
	}
	n.locked(func() { n.detach(desktop) })
	_ = stored(func(ctx context.Context) error { return n.peers.Release(ctx, n.presenceOf(desktop)) }) // It also expires.
}

func (n *node) presences() (all []cluster.Presence) {
	n.locked(func() {
		for _, desktop := range n.desktops {
			all = append(all, n.presenceOf(desktop))
		}
	})
	return all
}

func (n *node) has(presence cluster.Presence) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	desktop := n.desktops[presence.Desktop]
	return desktop != nil && desktop.id == presence.Link
}

func desktopIDs(presences []cluster.Presence) (ids []devicelink.ID) {
	for _, presence := range presences {
		ids = append(ids, presence.Desktop)
	}
	return ids
}

func (n *node) renewPresence(ctx context.Context) {
	for batch := range slices.Chunk(n.presences(), 1000) {
		if ctx.Err() != nil {
			return
		}
		_ = stored(func(ctx context.Context) error { // It is logged, and the next renewal is in time too.
			replaced, err := n.peers.Renew(ctx, batch)
			for _, old := range replaced {
				n.replace(old)
			}
			for _, presence := range batch {
				if !n.has(presence) { // It went meanwhile, and may just have been restored.
					err = errors.Join(err, n.peers.Release(ctx, presence))
				}
			}
			return errors.Join(err, n.rows.Seen(ctx, desktopIDs(batch)...))
		})
	}
}

// locate returns the node that has a desktop, if it is online.
func (n *node) locate(ctx context.Context, desktop store.Desktop) (at devicelink.ID, _ devicelink.Desktop, err error) {
	var here bool
	n.locked(func() { here = n.desktops[desktop.ID] != nil })
	sighting := cluster.Sighting{Node: n.id, Alive: true}
	if !here {
		sighting, err = n.peers.Locate(ctx, desktop.ID)
	}
	if sighting.Alive {
		sighting.At = time.Now()
	}
	return sighting.Node, devicelink.Desktop{ID: desktop.ID, Online: sighting.Alive, LastSeenAt: max(desktop.LastSeenAt, sighting.At.UnixMilli())}, err
}

// find returns the node that has a desktop of the device's account, or why there is none.
func (n *node) find(device *client, id devicelink.ID) (at devicelink.ID, err error) {
	err = stored(func(ctx context.Context) error {
		desktops, err := n.rows.Desktops(ctx, device.Account)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(desktops, func(desktop store.Desktop) bool { return desktop.ID == id })
		if i < 0 {
			return errUnknownDesktop
		}
		var state devicelink.Desktop
		switch at, state, err = n.locate(ctx, desktops[i]); {
		case err != nil, state.Online:
			return err
		case time.Since(time.UnixMilli(state.LastSeenAt)) < n.Grace:
			return errReconnecting
		default:
			return errOffline
		}
	})
	return at, err
}

func (n *node) tellPresence(ctx context.Context, device *client) error {
	desktops, err := n.rows.Desktops(ctx, device.Account)
	if err != nil {
		return err
	}
	states := make([]devicelink.Desktop, len(desktops))
	for i, desktop := range desktops {
		if _, states[i], err = n.locate(ctx, desktop); err != nil {
			return err
		}
	}
	device.signal(devicelink.Signal{Type: devicelink.Presence, Desktops: states})
	return nil
}
