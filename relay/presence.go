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

// renewalInterval is how often a node says again which desktops it has. It matters only for
// what a killed node leaves behind.
func (n *node) renewalInterval() time.Duration { return 20 * n.Heartbeat }

func (n *node) presenceOf(desktop *client) cluster.Presence {
	return cluster.Presence{Desktop: desktop.pass.ID(), Node: n.id, Link: desktop.id}
}

// claimPresence makes this link the desktop's, on every node.
func (n *node) claimPresence(ctx context.Context, desktop *client) error {
	if err := n.store.Seen(ctx, desktop.pass.ID()); err != nil {
		return err
	}
	previous, err := n.peers.Claim(ctx, n.presenceOf(desktop))
	if previous != (cluster.Presence{}) {
		n.replace(previous)
	}
	return err
}

func (n *node) replace(old cluster.Presence) {
	n.locked(func() { n.sendTo(old.Node, signalTo(toReplaced, devicelink.Signal{Self: old.Desktop, Peer: old.Link})) })
}

// releasePresence stores the time first, so that a device that is told finds the desktop reconnecting.
func (n *node) releasePresence(desktop *client) {
	if n.has(n.presenceOf(desktop)) {
		_ = withStorage(func(ctx context.Context) error { return n.store.Seen(ctx, desktop.pass.ID()) }) // It is logged.
	}
	n.locked(func() { n.detach(desktop) })
	_ = withStorage(func(ctx context.Context) error { return n.peers.Release(ctx, n.presenceOf(desktop)) }) // It also expires.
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
		_ = withStorage(func(ctx context.Context) error { // It is logged, and the next renewal is in time too.
			replaced, err := n.peers.Renew(ctx, batch)
			for _, old := range replaced {
				n.replace(old)
			}
			for _, presence := range batch {
				if !n.has(presence) { // It went meanwhile, and may just have been restored.
					err = errors.Join(err, n.peers.Release(ctx, presence))
				}
			}
			return errors.Join(err, n.store.Seen(ctx, desktopIDs(batch)...))
		})
	}
}

// locate returns the node that has a desktop, if it is online.
func (n *node) locate(ctx context.Context, desktop store.Desktop) (at devicelink.ID, _ devicelink.Desktop, err error) {
	var here bool
	n.locked(func() { here = n.desktops[desktop.ID] != nil })
	location := cluster.Location{Node: n.id, Alive: true}
	if !here {
		location, err = n.peers.Locate(ctx, desktop.ID)
	}
	if location.Alive {
		location.At = time.Now()
	}
	return location.Node, devicelink.Desktop{ID: desktop.ID, Online: location.Alive, LastSeenAt: max(desktop.LastSeenAt, location.At.UnixMilli())}, err
}

// find returns the node that has a desktop of the device's account, or why there is none.
func (n *node) find(device *client, id devicelink.ID) (at devicelink.ID, err error) {
	err = withStorage(func(ctx context.Context) error {
		desktops, err := n.store.Desktops(ctx, device.Account)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(desktops, func(desktop store.Desktop) bool { return desktop.ID == id })
		if i < 0 {
			return errUnknownDesktop
		}
		var state devicelink.Desktop
		at, state, err = n.locate(ctx, desktops[i])
		switch {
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

func (n *node) sendPresence(ctx context.Context, device *client) error {
	desktops, err := n.store.Desktops(ctx, device.Account)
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
