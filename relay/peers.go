package relay

import (
	"context"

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

func (n *node) join(context.Context, string) error { return nil }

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
