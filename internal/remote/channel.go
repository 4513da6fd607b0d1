package remote

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/internal/wait"
)

const (
	handshakeTimeout = 10 * time.Second
	ackBytes         = 128 << 10
)

var (
	errSilent = fault.Unavailable.Because(reason.DesktopSilent, "The relay answers, but the computer behind it does not.")
	errClosed = fault.Unavailable.New("The channel was closed.")
)

// A channel is one sealed session with a desktop, on a link of its own. Any fault
// ends both, with all their exchanges.
type channel struct {
	link    *devicelink.Client
	desktop devicelink.ID
	session *sealed.Session
	piece   []byte // the listener's buffer

	// lifetime's cause says why the channel ended.
	lifetime context.Context
	end      context.CancelCauseFunc
	// sending is held from sealing a frame until it is sent, and guards lastID.
	sending chan struct{}
	lastID  uint32
	// frames and received count what has come from the desktop.
	frames, received atomic.Int64
	ackDue           chan struct{}

	mu        sync.Mutex
	exchanges map[uint32]*exchange // those that still expect a reply
}

func openChannel(ctx context.Context, address devicelink.Address, key sealed.Key) (*channel, error) {
	link, err := devicelink.Dial(ctx, address.Relay, address.Pass, "")
	if err != nil {
		return nil, relayError(err)
	}
	ch := &channel{link: link, desktop: address.Desktop, sending: make(chan struct{}, 1), ackDue: make(chan struct{}, 1), exchanges: map[uint32]*exchange{}}
	ch.lifetime, ch.end = context.WithCancelCause(context.Background())
	context.AfterFunc(ch.lifetime, link.Close)

	defer context.AfterFunc(ctx, func() { ch.end(errClosed) })()
	defer time.AfterFunc(handshakeTimeout, func() { ch.end(errSilent) }).Stop()
	if err := ch.handshake(key, address.DesktopKey); err != nil {
		ch.end(err)
		return nil, ch.err()
	}
	go func() { ch.end(ch.listen()) }()
	go ch.acknowledge()
	go ch.probe()
	return ch, nil
}

func (ch *channel) err() error { return context.Cause(ch.lifetime) }

func (ch *channel) handshake(key sealed.Key, desktopKey []byte) error {
	pending, first, err := sealed.Initiate(key, desktopKey)
	if err != nil {
		return err
	}
	_ = ch.link.Signal(devicelink.Signal{Type: devicelink.Open, Peer: ch.desktop, Noise: first}) // Receive says why.
	for {
		message, err := ch.link.Receive()
		switch {
		case err != nil:
			return relayError(err)
		case message.Type == devicelink.Accept:
			ch.session, err = pending.Finish(message.Noise)
			return err
		case message.Type == devicelink.Close:
			return refusal(message.Signal)
		}
	}
}

// listen never waits for a caller or to send, so none holds up another.
func (ch *channel) listen() error {
	for {
		message, err := ch.link.Receive()
		switch {
		case err != nil:
			err = relayError(err)
		case message.Frame != nil:
			err = ch.deliver(message.Frame)
			ch.link.Reuse(message.Frame)
		case message.Type == devicelink.Close:
			err = refusal(message.Signal)
		case message.Type == devicelink.Refusal:
			if why := refusal(message.Signal); isDesktopAway(why) {
				err = why
			} else if x := ch.find(message.ID, true); x != nil {
				x.finish(why)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (ch *channel) deliver(frame devicelink.Frame) error {
	header, piece, err := ch.session.Open(ch.piece[:0], frame.Sealed())
	if err != nil {
		return err
	}
	ch.piece = piece
	ch.frames.Add(1)
	size := int64(len(piece))
	total := ch.received.Add(size)
	if total%ackBytes < size { // It has passed a multiple.
		wait.Wake(ch.ackDue)
	}
	if x := ch.find(header.ID, header.Last()); x != nil {
		x.add(header, piece)
	}
	return nil
}

// find returns nil if the exchange is over.
func (ch *channel) find(id uint32, forget bool) *exchange {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if forget {
		defer delete(ch.exchanges, id)
	}
	return ch.exchanges[id]
}

// send sends a request for an exchange or, without one, a notification.
func (ch *channel) send(ctx context.Context, x *exchange, header sealed.Header, body []byte) error {
	select {
	case ch.sending <- struct{}{}:
	case <-ch.lifetime.Done():
		return ch.err()
	case <-ctx.Done():
		return ctx.Err()
	}
	if x != nil {
		ch.lastID++
		x.id = ch.lastID
		header.ID = x.id
	}
	frame, err := ch.session.Seal(append([]byte(nil), ch.desktop[:]...), header, body)
	if err != nil {
		ch.end(err)
		return err
	}
	if x != nil {
		ch.mu.Lock()
		ch.exchanges[x.id] = x
		ch.mu.Unlock()
	}
	go func() {
		_ = ch.link.Send(frame) // Receive fails too, and may know the reason.
		<-ch.sending
	}()
	return nil
}

func (ch *channel) notify(method string, params any) {
	body, _ := json.Marshal(params)                                    // They are plain numbers.
	_ = ch.send(ch.lifetime, nil, sealed.Header{Method: method}, body) // It fails only if the channel has ended.
}

func (ch *channel) acknowledge() {
	for wait.For(ch.lifetime, ch.ackDue) == nil {
		ch.notify(devicelink.MethodAck, devicelink.Ack{ByteCount: ch.received.Load()})
	}
}

// probe finds a channel that is dead behind a relay whose own heartbeats go on.
func (ch *channel) probe() {
	for seen := int64(0); ch.err() == nil; seen = ch.frames.Load() {
		if wait.Sleep(ch.lifetime, ch.link.Heartbeat) != nil || ch.frames.Load() != seen {
			continue
		}
		// The wait starts once the ping has been sent, which an upload may delay.
		ping, err := ch.request(ch.lifetime, devicelink.MethodPing, "", nil)
		if err != nil {
			return
		}
		waiting, cancel := context.WithTimeout(ch.lifetime, devicelink.Silence(ch.link.Heartbeat)-ch.link.Heartbeat)
		_, err = ping.next(waiting)
		cancel()
		if fault.Is(err, fault.Timeout) && ch.frames.Load() == seen {
			ch.end(errSilent)
		}
	}
}
