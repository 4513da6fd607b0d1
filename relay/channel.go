package relay

import (
	"maps"
	"slices"
	"time"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

// maxOpenRequests bounds those of one connection that wait for replies.
const maxOpenRequests = 512

// A channel is the half at the device's link. It knows which requests are open, so that
// it can answer them whatever becomes of the other half. It is opening until the
// desktop accepts it, which stops the timer. All in this file needs the node's mu.
type channel struct {
	id, desktop devicelink.ID
	// node has the other half.
	node      devicelink.ID
	device    *client
	accepting *time.Timer
	requests  map[uint32]*request
}

type request struct {
	byteCount int
	// timer is nil for a stream.
	timer *time.Timer
	due   time.Time
}

func (n *node) openChannel(device *client, desktop, at devicelink.ID, noise []byte) {
	ch := &channel{id: newID(), desktop: desktop, node: at, device: device, requests: map[uint32]*request{}}
	n.channels[ch.id] = ch
	device.channels[desktop] = ch
	ch.accepting = time.AfterFunc(devicelink.Silence(n.Heartbeat), func() { n.locked(func() { n.fail(ch, errTimeout) }) })
	n.sendTo(at, signalTo(toDesktop, devicelink.Signal{Type: devicelink.Open, Peer: ch.id, Self: desktop, Account: device.Account, Noise: noise}))
}

// forward sends a request on, or a notification if the id is zero.
func (n *node) forward(ch *channel, id uint32, streams bool, frame devicelink.Frame) error {
	if ch == nil {
		return errNoChannel
	}
	// An id that is open already is a replay, which is for the desktop to find.
	if device := ch.device; id != 0 && ch.requests[id] == nil {
		maxRequestBytes := n.queueBytes / 5 * 4 // So one device leaves room in a desktop's queue.
		if device.openRequests >= maxOpenRequests || device.requestBytes+len(frame) > maxRequestBytes {
			return fault.Busy.New("A device may have %d requests of %d MiB in all waiting for replies.", maxOpenRequests, maxRequestBytes>>20)
		}
		r := &request{byteCount: len(frame), due: time.Now().Add(n.Timeout)}
		if !streams {
			r.timer = time.AfterFunc(n.Timeout, func() { n.locked(func() { ch.checkDue(id, r) }) })
		}
		ch.requests[id] = r
		device.openRequests++
		device.requestBytes += r.byteCount
	}
	n.metrics.countFrame(toDesktop, frame)
	frame.SetPeer(ch.id)
	n.sendTo(ch.node, envelope{to: toDesktop, Message: devicelink.Message{Frame: frame}})
	return nil
}

func (ch *channel) checkDue(id uint32, r *request) {
	if ch.requests[id] != r {
		return
	}
	if left := time.Until(r.due); left > 0 {
		r.timer.Reset(left)
		return
	}
	ch.refuse(id, errTimeout)
}

func (ch *channel) refuse(id uint32, reason error) {
	ch.forgetRequest(id)
	ch.device.refuse(devicelink.Signal{Type: devicelink.Refusal, ID: id, Peer: ch.desktop}, reason)
}

func (ch *channel) forgetRequest(id uint32) {
	r := ch.requests[id]
	if r.timer != nil {
		r.timer.Stop()
	}
	delete(ch.requests, id)
	ch.device.openRequests--
	ch.device.requestBytes -= r.byteCount
}

// deliverToDevice takes what the other half has sent.
func (n *node) deliverToDevice(from devicelink.ID, e envelope) {
	switch ch := n.channels[e.channel()]; {
	case ch == nil && e.Type == devicelink.Accept: // A restored Redis may deliver an old open again.
		n.sendTo(from, signalTo(toDesktop, devicelink.Signal{Type: devicelink.Close, Peer: e.Peer}))
	case ch == nil: // The other half has been told.
	case e.Frame != nil:
		// A reply that comes after its timeout goes on too: the device counts nonces.
		if r := ch.requests[e.reply]; r != nil && e.last {
			ch.forgetRequest(e.reply)
		} else if r != nil {
			r.due = time.Now().Add(n.Timeout)
		}
		n.metrics.countFrame(toDevice, e.Frame)
		e.Frame.SetPeer(ch.desktop)
		ch.device.send(e.Message)
	case e.Type == devicelink.Accept:
		ch.accepting.Stop()
		ch.device.signal(devicelink.Signal{Type: devicelink.Accept, Peer: ch.desktop, Noise: e.Noise})
	default:
		n.closeAtDevice(ch, e.Error)
	}
}

// closeAtDevice forgets a channel, and tells the device.
func (n *node) closeAtDevice(ch *channel, reason *fault.Wire) {
	if reason != nil && reason.Err().Kind == fault.Reconnecting {
		for _, id := range slices.Sorted(maps.Keys(ch.requests)) {
			ch.refuse(id, reason.Err())
		}
	}
	n.forgetChannel(ch)
	ch.device.signal(devicelink.Signal{Type: devicelink.Close, Peer: ch.desktop, Error: reason})
}

// closeAtDesktop forgets a channel, and tells the desktop.
func (n *node) closeAtDesktop(ch *channel) {
	n.forgetChannel(ch)
	n.sendTo(ch.node, signalTo(toDesktop, devicelink.Signal{Type: devicelink.Close, Peer: ch.id}))
}

// fail closes a channel at both ends.
func (n *node) fail(ch *channel, reason *fault.Error) {
	if n.channels[ch.id] == ch {
		n.closeAtDevice(ch, new(reason.Wire()))
		n.closeAtDesktop(ch)
	}
}

func (n *node) forgetChannel(ch *channel) {
	ch.accepting.Stop()
	for id := range ch.requests {
		ch.forgetRequest(id)
	}
	delete(n.channels, ch.id)
	delete(ch.device.channels, ch.desktop)
}
