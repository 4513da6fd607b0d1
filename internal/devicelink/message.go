// Package devicelink is the protocol between a relay and those who dial it, as
// docs/protocol.md describes it.
package devicelink

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const (
	// Path is where a relay takes WebSockets.
	Path = "/ws/device-link"
	// Version is that of the protocol.
	Version = 1
	// MaxMessageBytes bounds a frame.
	MaxMessageBytes = 32 << 20
	// maxSignalBytes is far less, since JSON takes many times its size once it is read.
	maxSignalBytes = 64 << 10
	// MaxPasses bounds a roster.
	MaxPasses = 64
	// MaxUnacknowledgedBytes bounds the replies that are on their way to a device.
	MaxUnacknowledgedBytes = 5 << 20
)

// The methods of a channel itself, which no proto declares.
const (
	MethodPing   = "rpc.ping"
	MethodCancel = "rpc.cancel"
	MethodAck    = "rpc.ack"
	MethodPair   = "rpc.pair"
)

// A Type says what a signal means.
type Type string

// The types.
const (
	Hello    Type = "hello"
	Welcome  Type = "welcome"
	Refusal  Type = "refusal"
	Ping     Type = "ping"
	Pong     Type = "pong"
	Roster   Type = "roster"
	Leave    Type = "leave"
	Done     Type = "done"
	Presence Type = "presence"
	Open     Type = "open"
	Accept   Type = "accept"
	Close    Type = "close"
)

// A Signal is a message that the relay reads. Its type says which members it has.
type Signal struct {
	Type Type   `json:"type"`
	ID   uint32 `json:"id,omitzero"`
	Peer ID     `json:"peer,omitzero"`

	Version     int    `json:"version,omitzero"`
	Pass        string `json:"pass,omitzero"`
	Enrolment   string `json:"enrolment,omitzero"`
	Self        ID     `json:"self,omitzero"`
	Account     string `json:"account,omitzero"`
	HeartbeatMs int64  `json:"heartbeatMs,omitzero"`

	Passes   []Pass      `json:"passes,omitzero"`
	Desktops []Desktop   `json:"desktops,omitzero"`
	Noise    []byte      `json:"noise,omitzero"`
	Error    *fault.Wire `json:"error,omitzero"`
}

// Failing returns the signal with an error.
func (s Signal) Failing(err error) Signal {
	s.Error = new(fault.From(err).Wire())
	return s
}

// Err returns the error of a signal that has one. Nothing vouches for it, so it is
// short and in quotes: a relay must not speak as Homebase.
func (s Signal) Err() error {
	said := s.Error.Err()
	return said.Kind.Because(reason.Reason(fmt.Sprintf("%.64s", said.Reason)), "The relay says: %.200q", said.Message)
}

// A Pass is an entry of a roster.
type Pass struct {
	Hash Hash `json:"hash"`
	// ExpiresAt is zero but for an invitation.
	ExpiresAt int64 `json:"expiresAt,omitzero"`
}

// A Desktop is an entry of a presence.
type Desktop struct {
	ID         ID    `json:"id"`
	Online     bool  `json:"online"`
	LastSeenAt int64 `json:"lastSeenAt"`
}

// A Frame is a peer's id and then something sealed.
type Frame []byte

// Peer returns whom the frame is for, or from.
func (f Frame) Peer() ID { return ID(f) }

// SetPeer readdresses the frame in place.
func (f Frame) SetPeer(peer ID) { copy(f, peer[:]) }

// Sealed returns the part that package sealed reads.
func (f Frame) Sealed() []byte { return f[len(ID{}):] }

// A Message is a frame or, if that is nil, a signal.
type Message struct {
	Signal
	Frame Frame
}

// An ID names a desktop, a device or a channel.
type ID [16]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error { return decodeHex(id[:], text) }

// A Hash is all that is stored of a pass, a token or a secret.
type Hash [sha256.Size]byte

// HashOf needs no salt, since what it takes is long and random.
func HashOf(secret string) Hash { return sha256.Sum256([]byte(secret)) }

// ID returns the id of the pass's holder.
func (h Hash) ID() ID { return ID(h[:]) }

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error { return decodeHex(h[:], text) }

func decodeHex(into, text []byte) error {
	if len(text) != 2*len(into) {
		return fmt.Errorf("want %d hex digits, not %d", 2*len(into), len(text))
	}
	_, err := hex.Decode(into, text)
	return err
}
