// Package cluster makes one relay of many nodes, through Redis 7 or later. Redis holds
// which node has each desktop, and a list of messages for each node. Every key expires,
// and Redis may lose any of them: the nodes notice, and say so.
package cluster

import (
	"context"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

const (
	maxConnections = 16
	ioTimeout      = 10 * time.Second
	// heartbeatsPerSilence is how many signs of life a node gives in the time that others wait for one.
	heartbeatsPerSilence = 4
)

// Options describe a node to the cluster.
type Options struct {
	URL string
	// Self is new at each start.
	Self devicelink.ID
	// Silence is how long a node may be quiet before it counts as dead.
	Silence time.Duration
	// Lifetime is how long a presence lasts unless it is renewed.
	Lifetime time.Duration

	// Receive gets each node's messages in the order in which they were sent. It must not wait.
	Receive func(from devicelink.ID, message []byte)
	// Lost says that a node has died, or that a message from it has.
	Lost func(node devicelink.ID)
	// Forgotten says that Redis may have lost this node's presences.
	Forgotten func(context.Context)
}

// A Cluster is one node's view of the others.
type Cluster struct {
	Options
	pool *redis.Pool
	wake chan struct{}

	// mu guards the following. The callbacks run without it.
	mu          sync.Mutex
	peers       map[devicelink.ID]*peer
	unsent      []outgoing
	unsentBytes int
}

// Join makes a node known. Call Run.
func Join(ctx context.Context, options Options) (*Cluster, error) {
	if parsed, err := url.Parse(options.URL); err != nil || parsed.Scheme != "redis" && parsed.Scheme != "rediss" {
		// The URL is not quoted, since it may hold a password.
		return nil, fault.Invalid.New("Redis needs a URL like redis://:PASSWORD@HOST:6379, or rediss:// for TLS.")
	}
	c := &Cluster{Options: options, wake: make(chan struct{}, 1), peers: map[devicelink.ID]*peer{}}
	c.pool = &redis.Pool{MaxIdle: maxConnections, MaxActive: maxConnections, Wait: true, IdleTimeout: time.Minute, DialContext: c.dial}
	_, err := c.do(ctx, "LMPOP", 1, inboxKey(c.Self), "LEFT") // An older Redis does not know it.
	if err == nil {
		_, err = c.heartbeat(ctx)
	}
	if err != nil {
		c.pool.Close()
		return nil, fault.Unavailable.New("Redis 7 or later cannot be reached: %v.", err)
	}
	return c, nil
}

func (c *Cluster) dial(ctx context.Context) (redis.Conn, error) {
	return redis.DialURLContext(ctx, c.URL, redis.DialConnectTimeout(ioTimeout), redis.DialReadTimeout(ioTimeout), redis.DialWriteTimeout(ioTimeout))
}

// withConn lends a connection to work that is safe to repeat. After Redis has restarted,
// each idle one fails once.
func (c *Cluster) withConn(ctx context.Context, work func(redis.Conn) (any, error)) (reply any, err error) {
	for range c.pool.IdleCount() + 1 {
		conn, dialErr := c.pool.GetContext(ctx)
		if dialErr != nil {
			return nil, dialErr
		}
		reply, err = work(conn)
		broken := conn.Err() != nil
		conn.Close()
		if !broken {
			break
		}
	}
	return reply, err
}

func (c *Cluster) do(ctx context.Context, command string, args ...any) (any, error) {
	return c.withConn(ctx, func(conn redis.Conn) (any, error) { return redis.DoContext(conn, ctx, command, args...) })
}

// Check returns an error unless Redis answers.
func (c *Cluster) Check(ctx context.Context) error {
	_, err := c.do(ctx, "PING")
	return err
}

// Run carries messages until the context ends, and then sends those that are left.
func (c *Cluster) Run(ctx context.Context) error {
	interval := c.Silence / heartbeatsPerSilence
	var running sync.WaitGroup
	running.Go(func() { c.sendAll(ctx) })
	running.Go(func() { c.receiveAll(ctx) })
	running.Go(func() { wait.Every(ctx, interval, c.tick) })
	forgotten := make(chan struct{}, 1)
	running.Go(func() {
		for range forgotten {
			c.Forgotten(ctx)
		}
	})
	failed := false
	wait.Every(ctx, interval, func() {
		known, err := c.heartbeat(ctx)
		if err != nil && !failed && ctx.Err() == nil {
			slog.Error("Redis cannot be reached", "error", err)
		}
		if err == nil && (failed || !known) {
			wait.Wake(forgotten)
		}
		failed = err != nil
	})
	close(forgotten)
	running.Wait()
	return c.pool.Close()
}

// heartbeat gives a sign of life. The key's remaining time tells its age, by Redis's clock alone.
func (c *Cluster) heartbeat(ctx context.Context) (known bool, err error) {
	previous, err := c.do(ctx, "SET", nodeKey(c.Self), c.Lifetime.Milliseconds(), "PX", c.Lifetime.Milliseconds(), "GET")
	return previous != nil, err
}

func nodeKey(node devicelink.ID) string       { return "homebase:node:" + node.String() }
func inboxKey(node devicelink.ID) string      { return "homebase:inbox:" + node.String() }
func desktopKey(desktop devicelink.ID) string { return "homebase:desktop:" + desktop.String() }
