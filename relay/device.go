package relay

import (
	"context"
	"errors"
	"sync"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
)

// maxNoiseBytes is well above a handshake's message.
const maxNoiseBytes = 1 << 10

type method struct{ mutates, streams bool }

var remoteMethods = sync.OnceValue(func() map[string]method {
	methods := map[string]method{devicelink.MethodPing: {}, devicelink.MethodCancel: {}, devicelink.MethodAck: {}, devicelink.MethodPair: {}}
	for _, m := range api.Public() {
		if m.Remote() {
			methods[m.Public.GetName()] = method{m.Mutates(), m.IsStreamingServer()}
		}
	}
	return methods
})

func (n *node) fromDevice(device *client, message *devicelink.Message) error {
	switch {
	case message.Frame != nil:
		n.request(device, message.Frame)
		return nil
	case message.Type == devicelink.Open:
		n.open(device, message.Peer, message.Noise)
		return nil
	case message.Type == devicelink.Presence:
		throttle(device.lookups)
		return withStorage(func(ctx context.Context) error { return n.sendPresence(ctx, device) })
	default:
		return unexpected(message)
	}
}

func (n *node) open(device *client, desktop devicelink.ID, noise []byte) {
	var at devicelink.ID
	var err error
	switch {
	case len(noise) > maxNoiseBytes:
		err = fault.NotARequest.Because(reason.BadFrame, "The handshake is too long.")
	case !device.lookups.Allow():
		err = fault.Busy.New("This device opens channels too often.")
	default:
		at, err = n.find(device, desktop)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if earlier := device.channels[desktop]; earlier != nil {
		n.closeAtDesktop(earlier)
	}
	if err != nil {
		device.refuse(devicelink.Signal{Type: devicelink.Close, Peer: desktop}, err)
	} else if !device.detached {
		n.openChannel(device, desktop, at, noise)
	}
}

func (n *node) request(device *client, frame devicelink.Frame) {
	header, err := sealed.Peek(frame.Sealed())
	desktop := frame.Peer()
	m, listed := remoteMethods()[header.Method]
	switch {
	case err != nil:
	case !listed:
		err = fault.UnknownMethod.New("The relay passes no method %.100q.", header.Method)
	case m.mutates && header.Key == "":
		err = fault.KeyMissing.New("%s changes something, so through a relay it needs an idempotency key.", header.Method)
	default:
		n.locked(func() { err = n.forward(device.channels[desktop], header.ID, m.streams, frame) })
	}
	noChannel := errors.Is(err, errNoChannel)
	switch {
	case err == nil, noChannel && header.ID == 0: // The device has had its close.
	case header.ID == 0:
		// Only the channel's end can answer what has no id.
		n.locked(func() {
			if ch := device.channels[desktop]; ch != nil {
				n.closeAtDesktop(ch)
			}
			device.refuse(devicelink.Signal{Type: devicelink.Close, Peer: desktop}, err)
		})
	default:
		if noChannel {
			throttle(device.lookups)
			if _, absent := n.find(device, desktop); absent != nil {
				err = absent
			}
		}
		device.refuse(devicelink.Signal{Type: devicelink.Refusal, ID: header.ID, Peer: desktop}, err)
	}
}
