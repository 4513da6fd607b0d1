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
	maxStrangerChannels = maxChannels / 2
	maxStrangerBytes    = 16 << 10
)

var errLost = unreachable("The connection to the relay was lost.")

// A connection is one WebSocket to the relay, with the channels that it carries.
type connection struct {
	keeper *Keeper
	relay  *devicelink.Client
	key    sealed.Key
	ended  chan struct{}

	// asking is held from a question until its answer, so that rosters arrive in order.
	asking  sync.Mutex
	asked   uint32
	answers chan devicelink.Signal

	mu       sync.Mutex
	channels map[devicelink.ID]*channel
}

func newConnection(keeper *Keeper, relay *devicelink.Client, key sealed.Key) *connection {
	return &connection{
		keeper: keeper, relay: relay, key: key,
		ended: make(chan struct{}), answers: make(chan devicelink.Signal, 1), channels: map[devicelink.ID]*channel{},
	}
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
	if ch := c.channel(frame.Peer()); ch == nil {
		c.refuse(frame.Peer(), fault.Reconnecting.New("That channel has ended. Open another."))
	} else if err := ch.deliver(frame.Sealed()); err != nil {
		ch.end(err)
	}
}

func (c *connection) open(ctx context.Context, request devicelink.Signal) {
	session, reply, err := sealed.Respond(c.key, request.Noise)
	if err != nil {
		c.refuse(request.Peer, err)
		return
	}
	_, err = c.keeper.store.deviceWithKey(ctx, session.Peer)
	stranger := errors.Is(err, errNotPaired)
	if open := len(c.all()); c.channel(request.Peer) != nil || open >= maxChannels || stranger && open >= maxStrangerChannels {
		c.refuse(request.Peer, fault.Busy.New("That computer has %d channels open already.", open))
		return
	}
	ctx, end := context.WithCancelCause(ctx)
	ch := newChannel(ctx, end, c.relay, request.Peer, session)
	ch.stranger = stranger
	c.mu.Lock()
	c.channels[request.Peer] = ch
	c.mu.Unlock()

	// An end is told at once, however long the channel's calls go on.
	context.AfterFunc(ctx, func() {
		if reason, ours := errors.AsType[*fault.Error](context.Cause(ctx)); ours {
			c.refuse(request.Peer, reason)
		}
		c.mu.Lock()
		delete(c.channels, request.Peer)
		c.mu.Unlock()
		c.keeper.see(ch.device())
	})
	// Reading waits for this, so a relay that does not read cannot open any more.
	_ = c.relay.Signal(devicelink.Signal{Type: devicelink.Accept, Peer: request.Peer, Noise: reply}) // Reading meets a failure too.
	go func() { end(c.converse(ctx, ch, request.Account)) }()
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
			if err := c.keeper.store.checkPaired(ctx, device); err != nil {
				ch.end(fault.From(err))
			}
		}
	}
}

// sendRoster hangs up if it fails, since the next connection begins with a roster.
func (c *connection) sendRoster(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 4*relayWait) // It may wait behind a download.
	defer cancel()
	defer context.AfterFunc(ctx, c.relay.Close)()
	err := c.ask(ctx, func() (devicelink.Signal, error) {
		passes, err := c.keeper.store.roster(ctx)
		return devicelink.Signal{Type: devicelink.Roster, Passes: passes}, err
	})
	if err != nil {
		c.relay.Close()
	}
	return err
}

// ask sends a signal that the relay has to confirm.
func (c *connection) ask(ctx context.Context, compose func() (devicelink.Signal, error)) error {
	c.asking.Lock()
	defer c.asking.Unlock()
	question, err := compose()
	if err != nil {
		return err
	}
	c.asked++
	question.ID = c.asked
	go func() { _ = c.relay.Signal(question) }() // A failure ends the connection.
	for {
		select {
		case answer := <-c.answers:
			if answer.ID != question.ID {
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
