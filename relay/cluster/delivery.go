package cluster

import (
	"context"
	"encoding/binary"
	"log/slog"
	"slices"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/wait"
)

// Messages go through a list for each node, not through pub/sub, where Redis cuts off a
// subscriber that is a few large frames behind. Whatever passes a bound is dropped, which
// its receiver sees as a gap.
const (
	maxUnsentBytes   = 256 << 20
	maxInboxMessages = 100_000
	receiveBatch     = 32

	// A message in Redis is: sender | u64 number | content, which a tick lacks.
	prefixBytes = len(devicelink.ID{}) + 8
)

// A peer numbers the messages between this node and another. Both send ticks, so the
// loss of a last message shows too.
type peer struct {
	sent, received uint64
	heardAt        time.Time
}

type outgoing struct {
	to         devicelink.ID
	number     uint64
	head, body []byte
}

// Send queues head and body as one message. It never waits. If the message does not
// arrive, one of the two nodes is told that it has lost the other.
func (c *Cluster) Send(to devicelink.ID, head, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue(to, head, body)
}

func (c *Cluster) queue(to devicelink.ID, head, body []byte) {
	p := c.peer(to)
	p.sent++
	if size := prefixBytes + len(head) + len(body); c.unsentBytes+size <= maxUnsentBytes {
		c.unsent = append(c.unsent, outgoing{to, p.sent, head, body})
		c.unsentBytes += size
		wait.Wake(c.wake)
	}
}

func (c *Cluster) peer(node devicelink.ID) *peer {
	if c.peers[node] == nil {
		c.peers[node] = &peer{heardAt: time.Now()}
	}
	return c.peers[node]
}

func (c *Cluster) tick() {
	var silent []devicelink.ID
	c.mu.Lock()
	for node, p := range c.peers {
		if time.Since(p.heardAt) > c.Silence {
			silent = append(silent, node)
			delete(c.peers, node)
		} else {
			c.queue(node, nil, nil)
		}
	}
	c.mu.Unlock()
	for _, node := range silent {
		c.Lost(node)
	}
}

// sendAll repeats nothing, since a push that failed may still have been stored.
func (c *Cluster) sendAll(ctx context.Context) {
	var conn redis.Conn
	for last := false; !last; {
		last = wait.For(ctx, c.wake) != nil
		c.mu.Lock()
		messages := c.unsent
		c.unsent = nil
		c.unsentBytes = 0
		c.mu.Unlock()
		var err error
		if conn == nil {
			if conn, err = c.dial(ctx); err != nil {
				continue // The heartbeat logs it.
			}
		}
		if err = c.push(conn, messages); err != nil {
			slog.Warn("messages to other nodes were lost", "count", len(messages), "error", err)
		}
		if err != nil || last {
			conn.Close()
			conn = nil
		}
	}
}

func (c *Cluster) push(conn redis.Conn, messages []outgoing) error {
	if len(messages) == 0 {
		return nil
	}
	inboxes := map[devicelink.ID]redis.Args{}
	for _, m := range messages {
		number := binary.BigEndian.AppendUint64(nil, m.number)
		inboxes[m.to] = append(inboxes[m.to], slices.Concat(c.Self[:], number, m.head, m.body))
	}
	// A transaction, so that no list is ever without its expiry. Do reports what Send would.
	_ = conn.Send("MULTI")
	for node, encoded := range inboxes {
		key := inboxKey(node)
		_ = conn.Send("RPUSH", append(redis.Args{key}, encoded...)...)
		_ = conn.Send("LTRIM", key, -maxInboxMessages, -1)
		_ = conn.Send("PEXPIRE", key, c.Silence.Milliseconds())
	}
	_, err := conn.Do("EXEC")
	return err
}

func (c *Cluster) receiveAll(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; failures++ {
		if conn, err := c.dial(ctx); err == nil {
			release := context.AfterFunc(ctx, func() { conn.Close() })
			for c.pop(conn) == nil {
				failures = 0
			}
			release()
			conn.Close()
		}
		devicelink.Backoff(ctx, min(failures, 3))
	}
}

func (c *Cluster) pop(conn redis.Conn) error {
	reply, err := conn.Do("BLMPOP", (ioTimeout / 2).Seconds(), 1, inboxKey(c.Self), "LEFT", "COUNT", receiveBatch)
	if reply == nil || err != nil {
		return err
	}
	var messages [][]byte
	keyAndMessages, _ := reply.([]any)
	if _, err := redis.Scan(keyAndMessages, nil, &messages); err != nil {
		return err
	}
	for _, message := range messages {
		if len(message) >= prefixBytes {
			c.accept(devicelink.ID(message), binary.BigEndian.Uint64(message[len(c.Self):]), message[prefixBytes:])
		}
	}
	return nil
}

func (c *Cluster) accept(from devicelink.ID, number uint64, content []byte) {
	c.mu.Lock()
	p := c.peer(from)
	gap := number != p.received+1
	p.received = number
	p.heardAt = time.Now()
	c.mu.Unlock()
	if gap {
		c.Lost(from)
	}
	if len(content) > 0 {
		c.Receive(from, content)
	}
}
