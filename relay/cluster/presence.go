package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/homebase/homebase/internal/devicelink"
)

// A Presence says that a desktop is connected, to which node and by which link.
type Presence struct{ Desktop, Node, Link devicelink.ID }

// A Location is what is known of a desktop's node. It is zero if there is none.
type Location struct {
	Node  devicelink.ID
	Alive bool
	// At is when the node last gave a sign of life.
	At time.Time
}

const (
	renewScript = `
		local holder = redis.call('GET', KEYS[1])
		if holder and holder ~= ARGV[1] then return 0 end
		redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
		return 1`
	releaseScript = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`
)

func (p Presence) value() []byte { return slices.Concat(p.Node[:], p.Link[:]) }

func presenceIn(reply any, desktop devicelink.ID) Presence {
	value, _ := reply.([]byte)
	if len(value) != 2*len(desktop) {
		return Presence{}
	}
	return Presence{desktop, devicelink.ID(value), devicelink.ID(value[len(desktop):])}
}

// Claim stores a presence, and returns the one that it replaces, or zero.
func (c *Cluster) Claim(ctx context.Context, presence Presence) (previous Presence, err error) {
	reply, err := c.do(ctx, "SET", desktopKey(presence.Desktop), presence.value(), "PX", c.Lifetime.Milliseconds(), "GET")
	previous = presenceIn(reply, presence.Desktop)
	if previous == presence {
		return Presence{}, err // The command was repeated.
	}
	return previous, err
}

// Renew prolongs or restores presences, but for those that another has replaced.
func (c *Cluster) Renew(ctx context.Context, presences []Presence) (replaced []Presence, err error) {
	kept, err := redis.Ints(c.withConn(ctx, func(conn redis.Conn) (any, error) {
		for _, presence := range presences {
			_ = conn.Send("EVAL", renewScript, 1, desktopKey(presence.Desktop), presence.value(), c.Lifetime.Milliseconds()) // The flush fails too.
		}
		return redis.DoContext(conn, ctx, "")
	}))
	for i := range kept {
		if kept[i] == 0 {
			replaced = append(replaced, presences[i])
		}
	}
	return replaced, err
}

// Release removes a presence, unless another has replaced it.
func (c *Cluster) Release(ctx context.Context, presence Presence) error {
	_, err := c.do(ctx, "EVAL", releaseScript, 1, desktopKey(presence.Desktop), presence.value())
	return err
}

// Locate finds a desktop's node.
func (c *Cluster) Locate(ctx context.Context, desktop devicelink.ID) (Location, error) {
	reply, err := c.do(ctx, "GET", desktopKey(desktop))
	presence := presenceIn(reply, desktop)
	if presence == (Presence{}) || presence.Node == c.Self { // A node knows its own desktops better.
		return Location{}, err
	}
	var lifetime, left int64
	replies, err := redis.Values(c.withConn(ctx, func(conn redis.Conn) (any, error) {
		_ = conn.Send("GET", nodeKey(presence.Node)) // The flush fails too.
		_ = conn.Send("PTTL", nodeKey(presence.Node))
		return redis.DoContext(conn, ctx, "")
	}))
	if err == nil {
		_, err = redis.Scan(replies, &lifetime, &left)
	}
	if err != nil || lifetime == 0 || left < 0 {
		return Location{}, err
	}
	age := time.Duration(lifetime-left) * time.Millisecond
	return Location{presence.Node, age < c.Silence, time.Now().Add(-age)}, nil
}
