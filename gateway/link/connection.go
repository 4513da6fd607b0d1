package link

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
)

const (
	// maxChannels bounds the tabs and commands that all devices have open.
	maxChannels = 256
	// A key that is not paired gets enough to pair, and cannot crowd out those that are.
	maxUnpairedChannels = maxChannels / 2
	maxUnpairedBytes    = 16 << 10
)

var errLost = unreachable("The connection to the relay was lost.")

// A connection is one WebSocket to the relay, with the channels that it carries.
type connection struct {
	manager *Manager
	relay   *devicelink.Client
	key     sealed.Key
	ended   chan struct{}

	// requesting is held from a request until its answer, so that rosters arrive in order.
	requesting    sync.Mutex
	lastRequestID uint32
	answers       chan devicelink.Signal

	mu       sync.Mutex
	channels map[devicelink.ID]*channel
}

// serve calls up once the relay has the roster, and returns why the connection ended.
func (c *connection) serve(ctx context.Context, up func()) error {
	ctx, end := context.WithCancelCause(ctx)
	defer context.AfterFunc(ctx, c.relay.Close)()
	go func() {
		defer close(c.ended)
		end(c.read(ctx))
	}()
	if err := c.sendRoster(ctx); err != nil {
		end(err)
	} else {
		up()
	}
	<-c.ended
	return context.Cause(ctx)
}

func (c *connection) read(ctx context.Context) error {
	for {
		message, err := c.relay.Receive()
		switch {
		case err != nil:
			return err
		case message.Frame != nil:
			c.deliver(message.Frame)
		case message.Type == devicelink.Open:
			c.open(ctx, message.Signal)
		case message.Type == devicelink.Close:
			if ch := c.channel(message.Peer); ch != nil {
				ch.end(nil)
			}
		case message.Type == devicelink.Done, message.Type == devicelink.Refusal:
			select {
			case c.answers <- message.Signal:
			default: // Nobody asked.
			}
		}
	}
}

func (c *connection) deliver(frame devicelink.Frame) {
	ch := c.channel(frame.Peer())
	if ch == nil {
		c.refuse(frame.Peer(), fault.Reconnecting.New("That channel has ended. Open another."))
		return
	}
	if err := ch.deliver(frame.Sealed()); err != nil {
		ch.end(err)
	}
}

func (c *connection) open(ctx context.Context, signal devicelink.Signal) {
	session, reply, err := sealed.Respond(c.key, signal.Noise)
	if err != nil {
		c.refuse(signal.Peer, err)
		return
	}
	_, err = c.manager.store.deviceWithKey(ctx, session.Peer)
	unpaired := errors.Is(err, errNotPaired)
	if open := len(c.all()); c.channel(signal.Peer) != nil || open >= maxChannels || unpaired && open >= maxUnpairedChannels {
		c.refuse(signal.Peer, fault.Busy.New("That computer has %d channels open already.", open))
		return
	}
	ctx, end := context.WithCancelCause(ctx)
	ch := &channel{
		id: signal.Peer, relay: c.relay, session: session, lifetime: ctx, end: end,
		unpaired: unpaired, requests: make(chan request, maxWaitingRequests),
	}
	c.mu.Lock()
	c.channels[signal.Peer] = ch
	c.mu.Unlock()

	// An end is told at once, however long the channel's calls go on.
	context.AfterFunc(ctx, func() {
		if reason, ours := errors.AsType[*fault.Error](context.Cause(ctx)); ours {
			c.refuse(signal.Peer, reason)
		}
		c.mu.Lock()
		delete(c.channels, signal.Peer)
		c.mu.Unlock()
		c.manager.markSeen(ch.device())
	})
	// Reading waits for this, so a relay that does not read cannot open any more.
	_ = c.relay.Signal(devicelink.Signal{Type: devicelink.Accept, Peer: signal.Peer, Noise: reply}) // Reading meets a failure too.
	go func() { end(c.serveChannel(ctx, ch, signal.Account)) }()
}

func (c *connection) refuse(peer devicelink.ID, reason error) {
	_ = c.relay.Signal(devicelink.Signal{Type: devicelink.Close, Peer: peer}.Failing(reason)) // Reading meets a failure too.
}

func (c *connection) channel(id devicelink.ID) *channel {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.channels[id]
}

func (c *connection) all() []*channel {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.channels))
}

// dropUnpaired ends the channels of devices that have been revoked or replaced.
func (c *connection) dropUnpaired(ctx context.Context) {
	ctx = context.WithoutCancel(ctx) // A caller that leaves must not make all look unpaired.
	for _, ch := range c.all() {
		if device := ch.device(); device != "" {
			if err := c.manager.store.checkPaired(ctx, device); err != nil {
				ch.end(fault.From(err))
			}
		}
	}
}

// sendRoster hangs up if it fails, since the next connection begins with a roster.
func (c *connection) sendRoster(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 4*relayTimeout) // It may wait behind a download.
	defer cancel()
	defer context.AfterFunc(ctx, c.relay.Close)()
	err := c.request(ctx, func() (devicelink.Signal, error) {
		passes, err := c.manager.store.roster(ctx)
		return devicelink.Signal{Type: devicelink.Roster, Passes: passes}, err
	})
	if err != nil {
		c.relay.Close()
	}
	return err
}

// request sends a signal that the relay has to confirm.
func (c *connection) request(ctx context.Context, compose func() (devicelink.Signal, error)) error {
	c.requesting.Lock()
	defer c.requesting.Unlock()
	signal, err := compose()
	if err != nil {
		return err
	}
	c.lastRequestID++
	signal.ID = c.lastRequestID
	go func() { _ = c.relay.Signal(signal) }() // A failure ends the connection.
	for {
		select {
		case answer := <-c.answers:
			if answer.ID != signal.ID {
				continue
			}
			if answer.Error != nil {
				return unreachable("This computer's devices were refused. " + answer.Err().Error())
			}
			return nil
		case <-c.ended:
			return errLost
		case <-ctx.Done():
			return errLost
		}
	}
}
