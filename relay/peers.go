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
	Locate(ctx context.Context, desktop devicelink.ID) (cluster.Sighting, error)
}

// maxNodeSilence is shorter than a link's, since nodes are near each other and few.
const maxNodeSilence = 8 * time.Second

func (n *node) join(ctx context.Context, url string) (err error) {
	n.peers, err = cluster.Join(ctx, cluster.Options{
		URL: url, Self: n.id, Silence: min(devicelink.Silence(n.Heartbeat), maxNodeSilence), Lifetime: 2 * n.renewal(),
		Receive: n.receive, Lost: n.lose, Forgotten: n.renewPresence,
	})
	return err
}

func (n *node) receive(from devicelink.ID, message []byte) {
	if e, ok := decode(message); ok {
		n.locked(func() { n.deliver(from, e) })
	} else {
		n.lose(from)
	}
}

// lose closes every channel that crosses to a node, since any of them may lack a message.
func (n *node) lose(peer devicelink.ID) {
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
			n.cut(r, errReconnecting)
		}
	}
}

// alone is the peers of a relay with one node.
type alone struct{}

func (alone) Run(context.Context) error                       { return nil }
func (alone) Check(context.Context) error                     { return nil }
func (alone) Send(devicelink.ID, []byte, []byte)              {}
func (alone) Release(context.Context, cluster.Presence) error { return nil }

func (alone) Claim(context.Context, cluster.Presence) (cluster.Presence, error) {
	return cluster.Presence{}, nil
}

func (alone) Renew(context.Context, []cluster.Presence) ([]cluster.Presence, error) { return nil, nil }

func (alone) Locate(context.Context, devicelink.ID) (cluster.Sighting, error) {
	return cluster.Sighting{}, nil
}
