package relay

import (
	"context"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
)

// A route is the half of a channel at the desktop's link.
type route struct {
	channel devicelink.ID
	// node has the other half.
	node    devicelink.ID
	desktop *client
}

func (n *node) fromDesktop(desktop *client, message *devicelink.Message) error {
	switch {
	case message.Frame != nil:
		header, err := sealed.Peek(message.Frame.Sealed())
		n.reply(desktop, envelope{to: toDevice, reply: header.ID, last: err == nil && header.Last(), Message: *message})
	case message.Type == devicelink.Accept, message.Type == devicelink.Close:
		n.reply(desktop, signalTo(toDevice, devicelink.Signal{Type: message.Type, Peer: message.Peer, Noise: message.Noise, Error: message.Error}))
	case message.Type == devicelink.Roster:
		return n.change(desktop, message.ID, func(ctx context.Context) error { return n.store.SetRoster(ctx, desktop.pass.ID(), message.Passes) })
	case message.Type == devicelink.Leave:
		return n.change(desktop, message.ID, func(ctx context.Context) error { return n.store.Leave(ctx, desktop.pass.ID()) })
	default:
		return unexpected(message)
	}
	return nil
}

// change answers before it drops anyone, since that may be the desktop itself.
func (n *node) change(desktop *client, id uint32, write func(context.Context) error) error {
	throttle(desktop.lookups)
	defer n.followChanges(context.Background())
	err := withStorage(write)
	switch {
	case err == nil:
		desktop.signal(devicelink.Signal{Type: devicelink.Done, ID: id})
	case id == 0 || fault.Is(err, fault.Unavailable): // A desktop that connects anew sends its roster anew.
		return err
	default:
		desktop.refuse(devicelink.Signal{Type: devicelink.Refusal, ID: id}, err)
	}
	return nil
}

// reply sends along a channel, if that is open to this desktop.
func (n *node) reply(desktop *client, e envelope) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch r := desktop.routes[e.channel()]; {
	case r != nil:
		if e.Type == devicelink.Close {
			n.forgetRoute(r)
		}
		n.sendTo(r.node, e)
	case e.Type != devicelink.Close:
		desktop.signal(devicelink.Signal{Type: devicelink.Close, Peer: e.channel()})
	}
}

// deliverToDesktop takes what a channel's other half has sent. It needs mu.
func (n *node) deliverToDesktop(from devicelink.ID, e envelope) {
	r := n.routes[e.channel()]
	if e.Type == devicelink.Open {
		desktop := n.desktops[e.Self]
		if desktop == nil || desktop.Account != e.Account {
			n.sendTo(from, closeEnvelope(e.Peer, errReconnecting))
			return
		}
		e.Self = devicelink.ID{} // Only the nodes need it.
		r = &route{e.Peer, from, desktop}
		n.routes[r.channel] = r
		desktop.routes[r.channel] = r
	}
	switch {
	case r == nil: // The other half has been told.
	case e.Type == devicelink.Close:
		n.forgetRoute(r)
		r.desktop.send(e.Message)
	case r.desktop.hasRoomFor(e.Message):
		r.desktop.send(e.Message)
	default:
		n.closeRoute(r, errBacklog)
	}
}

// closeRoute tells both ends. It needs mu.
func (n *node) closeRoute(r *route, reason error) {
	n.forgetRoute(r)
	r.desktop.signal(devicelink.Signal{Type: devicelink.Close, Peer: r.channel})
	n.sendTo(r.node, closeEnvelope(r.channel, reason))
}

func closeEnvelope(channel devicelink.ID, reason error) envelope {
	return signalTo(toDevice, devicelink.Signal{Type: devicelink.Close, Peer: channel}.Failing(reason))
}

func (n *node) forgetRoute(r *route) {
	delete(n.routes, r.channel)
	delete(r.desktop.routes, r.channel)
}
