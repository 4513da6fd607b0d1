package relay

import (
	"context"
	"time"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/relay/cluster"
)

// peers are the relay's other nodes. Package cluster describes the methods.
type peers interface {
	Run(ctx context.Context) error
	Check(ctx context.Context) error
	Send(to devicelink.ID, head, body []byte)
	Claim(ctx context.Context, presence cluster.Presence) (previous cluster.Presence, err error)
	Renew(ctx context.Context, presences []cluster.Presence) (replaced []cluster.Presence, err error)
	Release(ctx context.Context, presence cluster.Presence) error
	Locate(ctx context.Context, desktop devicelink.ID) (cluster.Location, error)
}

// maxNodeSilence is shorter than a link's, since nodes are near each other and few.
const maxNodeSilence = 8 * time.Second

func (n *node) join(ctx context.Context, url string) (err error) {
	n.peers, err = cluster.Join(ctx, cluster.Options{
		URL: url, Self: n.id, Silence: min(devicelink.Silence(n.Heartbeat), maxNodeSilence), Lifetime: 2 * n.renewalInterval(),
		Receive: n.receive, Lost: n.closeChannelsTo, Forgotten: n.renewPresence,
	})
	return err
}

func (n *node) receive(from devicelink.ID, message []byte) {
	if e, ok := decode(message); ok {
		n.locked(func() { n.deliver(from, e) })
	} else {
		n.closeChannelsTo(from)
	}
}

// closeChannelsTo closes every channel that crosses to a node, since any of them may lack a message.
func (n *node) closeChannelsTo(peer devicelink.ID) {
	n.metrics.peerLosses.Add(1)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, ch := range n.channels {
		if ch.node == peer {
			n.fail(ch, errReconnecting)
		}
	}
	for _, r := range n.routes {
		if r.node == peer {
			n.closeRoute(r, errReconnecting)
		}
	}
}

// noPeers stands in for the cluster in a relay with one node.
type noPeers struct{}

func (noPeers) Run(context.Context) error                       { return nil }
func (noPeers) Check(context.Context) error                     { return nil }
func (noPeers) Send(devicelink.ID, []byte, []byte)              {}
func (noPeers) Release(context.Context, cluster.Presence) error { return nil }

func (noPeers) Claim(context.Context, cluster.Presence) (cluster.Presence, error) {
	return cluster.Presence{}, nil
}

func (noPeers) Renew(context.Context, []cluster.Presence) ([]cluster.Presence, error) {
	return nil, nil
}

func (noPeers) Locate(context.Context, devicelink.ID) (cluster.Location, error) {
	return cluster.Location{}, nil
}
