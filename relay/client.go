package relay

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/relay/store"
)

const (
	// Calls one after another on loopback stay below this.
	messagesPerSecond = 20_000
	lookupsPerSecond  = 50
	lookupBurst       = 200
)

// A client is a link that has shown a pass. It is attached to its node until it is
// detached, which is final. The node's mu guards the fields from heartbeat on.
type client struct {
	*link
	store.Holder
	// id tells the link from others with the same pass.
	id   devicelink.ID
	pass devicelink.Hash
	// messages throttles all that a device sends, and lookups what needs the stores.
	messages, lookups *rate.Limiter
	heartbeat, expiry *time.Timer
	detached          bool

	// A device's channels by desktop, and what is open on them.
	channels                   map[devicelink.ID]*channel
	openRequests, requestBytes int
	// A desktop's routes by channel.
	routes map[devicelink.ID]*route
}

func newClient(l *link, pass string) *client {
	return &client{
		link: l, id: newID(), pass: devicelink.HashOf(pass),
		messages: rate.NewLimiter(messagesPerSecond, messagesPerSecond), lookups: rate.NewLimiter(lookupsPerSecond, lookupBurst),
	}
}

func (n *node) serveClient(c *client) {
	defer n.serving.Done()
	for {
		message, ok := c.receive()
		if !ok {
			break
		}
		if err := n.handle(c, &message); err != nil {
			n.locked(func() { n.drop(c, err) })
		}
	}
	if c.Desktop {
		n.releasePresence(c)
	} else {
		n.locked(func() { n.detach(c) })
	}
}

// handle returns an error only for what ends the link.
func (n *node) handle(c *client, message *devicelink.Message) error {
	if !c.Desktop || message.Frame == nil {
		throttle(c.messages)
	}
	switch {
	case message.Type == devicelink.Ping:
		c.signal(devicelink.Signal{Type: devicelink.Pong})
		return nil
	case message.Type == devicelink.Pong:
		return nil
	case c.Desktop:
		return n.fromDesktop(c, message)
	default:
		return n.fromDevice(c, message)
	}
}

// throttle slows a client down by not reading from it, which refuses nothing.
func throttle(limiter *rate.Limiter) { time.Sleep(limiter.Reserve().Delay()) }

func unexpected(message *devicelink.Message) error {
	return fault.NotARequest.New("The relay takes no signal %.40q from this client.", message.Type)
}
