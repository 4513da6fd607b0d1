package relay

import (
	"encoding/binary"
	"encoding/json"

	"github.com/homebase/homebase/internal/devicelink"
)

type direction byte

const (
	toDesktop direction = iota
	toDevice
	// toReplaced names, as Self and Peer, a desktop and its link that a newer one replaces.
	toReplaced
)

// An envelope goes from one half of a channel to the other. Its peer is the channel's id.
type envelope struct {
	to direction
	// reply and last are from the header of a frame to a device.
	reply uint32
	last  bool
	devicelink.Message
}

func signalTo(to direction, signal devicelink.Signal) envelope {
	return envelope{to: to, Message: devicelink.Message{Signal: signal}}
}

func (e envelope) channel() devicelink.ID {
	if e.Frame != nil {
		return e.Frame.Peer()
	}
	return e.Peer
}

// sendTo never waits, and needs mu.
func (n *node) sendTo(to devicelink.ID, e envelope) {
	if to == n.id {
		n.deliver(n.id, e)
	} else {
		head, body := e.encode()
		n.peers.Send(to, head, body)
	}
}

func (n *node) deliver(from devicelink.ID, e envelope) {
	switch e.to {
	case toDesktop:
		n.deliverToDesktop(from, e)
	case toDevice:
		n.deliverToDevice(from, e)
	case toReplaced:
		if desktop := n.desktops[e.Self]; desktop != nil && desktop.id == e.Peer {
			n.drop(desktop, errReplaced)
		}
	}
}

// Between nodes an envelope is: direction | kind | u32 reply | a frame, or a signal in JSON.
const (
	kindSignal = iota
	kindFrame
	kindLastFrame

	headBytes = 6
)

func (e envelope) encode() (head, body []byte) {
	kind, body := byte(kindFrame), []byte(e.Frame)
	if e.Frame == nil {
		kind = kindSignal
		body, _ = json.Marshal(e.Signal) // Nothing in a signal can fail to.
	} else if e.last {
		kind = kindLastFrame
	}
	return binary.BigEndian.AppendUint32([]byte{byte(e.to), kind}, e.reply), body
}

func decode(encoded []byte) (e envelope, ok bool) {
	if len(encoded) < headBytes+len(devicelink.ID{}) {
		return e, false
	}
	e = envelope{to: direction(encoded[0]), last: encoded[1] == kindLastFrame, reply: binary.BigEndian.Uint32(encoded[2:])}
	if encoded[1] == kindSignal {
		return e, json.Unmarshal(encoded[headBytes:], &e.Signal) == nil
	}
	e.Frame = encoded[headBytes:]
	return e, true
}
