package cluster

import (
	"context"
	"encoding/binary"
	"log/slog"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/homebase/homebase/internal/devicelink"
)

// Messages go through a list for each node, not through pub/sub, where Redis cuts off a
// subscriber that is a few large frames behind. Whatever passes a bound is dropped, which
// its receiver sees as a gap.
const (
	maxOutboxBytes   = 256 << 20
	maxInboxMessages = 100_000
	receiveBatch     = 32

	// A message in Redis is: sender | u64 number | content, which a tick lacks.
	labelBytes = len(devicelink.ID{}) + 8
)

// A trunk numbers the messages between this node and another. Both tick on it, so the
// loss of a last message shows too.
type trunk struct {
	sent, received uint64
	heardAt        time.Time
}

type parcel struct {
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
	t := c.trunkTo(to)
	t.sent++
	if size := labelBytes + len(head) + len(body); c.outboxBytes+size <= maxOutboxBytes {
		c.outbox, c.outboxBytes = append(c.outbox, parcel{to, t.sent, head, body}), c.outboxBytes+size
		nudge(c.wake)
	}
}

func (c *Cluster) trunkTo(node devicelink.ID) *trunk {
	if c.trunks[node] == nil {
		c.trunks[node] = &trunk{heardAt: time.Now()}
	}
	return c.trunks[node]
}

func (c *Cluster) tick() {
	var silent []devicelink.ID
	c.mu.Lock()
	for node, t := range c.trunks {
		if time.Since(t.heardAt) > c.Silence {
			silent = append(silent, node)
			delete(c.trunks, node)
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
		select {
		case <-c.wake:
		case <-ctx.Done():
			last = true
		}
		c.mu.Lock()
		parcels := c.outbox
		c.outbox, c.outboxBytes = nil, 0
		c.mu.Unlock()
		var err error
		if conn == nil {
			if conn, err = c.dial(ctx); err != nil {
				continue // The beat logs it.
			}
		}
		if err = c.push(conn, parcels); err != nil {
			slog.Warn("messages to other nodes were lost", "count", len(parcels), "error", err)
		}
		if err != nil || last {
			conn.Close()
			conn = nil
		}
	}
}

func (c *Cluster) push(conn redis.Conn, parcels []parcel) error {
	if len(parcels) == 0 {
		return nil
	}
	inboxes := map[devicelink.ID]redis.Args{}
	for _, p := range parcels {
		message := append(make([]byte, 0, labelBytes+len(p.head)+len(p.body)), c.Self[:]...)
		message = append(append(binary.BigEndian.AppendUint64(message, p.number), p.head...), p.body...)
		inboxes[p.to] = append(inboxes[p.to], message)
	}
	// A transaction, so that no list is ever without its expiry. Do reports what Send would.
	_ = conn.Send("MULTI")
	for node, messages := range inboxes {
		key := inboxKey(node)
		_ = conn.Send("RPUSH", append(redis.Args{key}, messages...)...)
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
		if len(message) >= labelBytes {
			c.accept(devicelink.ID(message), binary.BigEndian.Uint64(message[len(c.Self):]), message[labelBytes:])
		}
	}
	return nil
}

func (c *Cluster) accept(from devicelink.ID, number uint64, content []byte) {
	c.mu.Lock()
	t := c.trunkTo(from)
	gap := number != t.received+1
	t.received, t.heardAt = number, time.Now()
	c.mu.Unlock()
	if gap {
		c.Lost(from)
	}
	if len(content) > 0 {
		c.Receive(from, content)
	}
}
