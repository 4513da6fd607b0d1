package relay

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

const (
	helloTimeout  = 10 * time.Second
	maxHelloBytes = 1 << 10
	// maxLinksPerPass allows for a browser's tabs and a terminal's commands, on each node.
	maxLinksPerPass = 64
)

// serveLink takes any Origin, since a pass admits and no cookie does.
func (n *node) serveLink(w http.ResponseWriter, r *http.Request) {
	guest := r.Context().Value(guestKey{}).(*guest)
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer n.guests.leave(guest.conn)
	socket.SetReadLimit(maxHelloBytes)
	silence := devicelink.Silence(n.Heartbeat)
	l := &link{conn: devicelink.NewConn(socket, 2*helloTimeout), metrics: &n.metrics, capacity: n.queueBytes}
	n.guests.upgrade(guest, l)
	helloTimer := time.AfterFunc(min(helloTimeout, max(silence, time.Second)), func() { l.hangUp(errNoHello) })
	hello, ok := l.receive()
	helloTimer.Stop()
	if !ok {
		return
	}
	c := newClient(l, hello.Pass)
	if err := withStorage(func(ctx context.Context) error { return n.admit(ctx, c, hello.Signal) }); err != nil {
		l.hangUp(err)
		l.receive()
		return
	}
	socket.SetReadLimit(devicelink.MaxMessageBytes)
	l.conn.AllowSilence(silence)
	// A new goroutine lets go of the request, and of the stack that the stores have grown.
	go n.serveClient(c)
}

// admit welcomes a client, which must then be served.
func (n *node) admit(ctx context.Context, c *client, hello devicelink.Signal) (err error) {
	switch {
	case hello.Type != devicelink.Hello || hello.Pass == "":
		return fault.NotARequest.New("The first message must be a hello with a pass.")
	case hello.Version != devicelink.Version:
		return fault.Invalid.Because(reason.UnknownVersion, "The relay speaks version %d of the protocol, not %d.", devicelink.Version, hello.Version)
	case hello.Enrolment != "":
		if err := n.store.Enrol(ctx, c.pass, hello.Enrolment); err != nil {
			return err
		}
	}
	var revision int64
	n.locked(func() { revision = n.revision })
	if c.Holder, err = n.store.Holder(ctx, c.pass); err != nil {
		return err
	}
	if c.Desktop {
		if err := n.claimPresence(ctx, c); err != nil {
			return err
		}
	}
	var outdated bool
	n.locked(func() {
		outdated = n.revision != revision
		err = n.attach(c)
	})
	if err == nil && outdated {
		if err := n.recheck(ctx, c.pass); err != nil {
			n.locked(func() { n.drop(c, publicError(err)) })
		}
	}
	return err
}

// attach needs mu.
func (n *node) attach(c *client) error {
	switch {
	case n.stopped:
		return errStopping
	case len(n.clients[c.pass]) >= maxLinksPerPass:
		return fault.Busy.New("This device has %d connections to the relay already.", maxLinksPerPass)
	case c.Desktop:
		if earlier := n.desktops[c.pass.ID()]; earlier != nil {
			n.drop(earlier, errReplaced)
		}
		n.desktops[c.pass.ID()] = c
		c.routes = map[devicelink.ID]*route{}
	default:
		c.channels = map[devicelink.ID]*channel{}
	}
	n.clients[c.pass] = append(n.clients[c.pass], c)
	n.clientCount++
	n.serving.Add(1)
	n.expireAt(c, c.ExpiresAt)
	c.signal(devicelink.Signal{Type: devicelink.Welcome, Self: c.pass.ID(), Account: c.Account, HeartbeatMs: n.Heartbeat.Milliseconds()})
	c.heartbeat = time.AfterFunc(n.Heartbeat, func() {
		n.locked(func() {
			if !c.detached {
				c.signal(devicelink.Signal{Type: devicelink.Ping})
				c.heartbeat.Reset(n.Heartbeat)
			}
		})
	})
	return nil
}
