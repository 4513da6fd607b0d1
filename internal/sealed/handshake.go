// Package sealed encrypts what a device and a desktop say to each other, with
// Noise IK. docs/protocol.md gives the format.
package sealed

import (
	"bytes"
	"crypto/rand"

	"github.com/flynn/noise"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// KeyBytes is the size of each half of a key.
const KeyBytes = 32

// A Key is the lasting identity of a device or a desktop.
type Key = noise.DHKey

// NewKey returns a random key.
func NewKey() (Key, error) { return noise.DH25519.GenerateKeypair(rand.Reader) }

// RestoreKey returns the key that has this private half.
func RestoreKey(private []byte) (Key, error) {
	return noise.DH25519.GenerateKeypair(bytes.NewReader(private))
}

var errHandshake = fault.NotARequest.Because(reason.BadFrame, "The handshake failed: it was changed on the way, or meant for another computer.")

// A Handshake is a session that waits for the desktop's reply.
type Handshake struct{ state *noise.HandshakeState }

// Initiate begins a device's session, and returns the message for the desktop.
func Initiate(own Key, desktop []byte) (*Handshake, []byte, error) {
	state, err := newState(own, desktop)
	if err != nil {
		return nil, nil, err
	}
	message, _, _, err := state.WriteMessage(nil, nil)
	return &Handshake{state}, message, err
}

// Finish takes the desktop's reply.
func (h *Handshake) Finish(reply []byte) (*Session, error) {
	_, toDesktop, toDevice, err := h.state.ReadMessage(nil, reply)
	if err != nil {
		return nil, errHandshake
	}
	return &Session{Peer: h.state.PeerStatic(), sending: toDesktop, receiving: toDevice}, nil
}

// Respond makes a desktop's session and its reply. The message may be a replay, so
// the peer is proven only by its first frame.
func Respond(own Key, message []byte) (*Session, []byte, error) {
	state, err := newState(own, nil)
	if err != nil {
		return nil, nil, err
	}
	if _, _, _, err := state.ReadMessage(nil, message); err != nil {
		return nil, nil, errHandshake
	}
	reply, toDesktop, toDevice, err := state.WriteMessage(nil, nil)
	if err != nil {
		return nil, nil, errHandshake
	}
	return &Session{Peer: state.PeerStatic(), sending: toDevice, receiving: toDesktop, allowGaps: true}, reply, nil
}

func newState(own Key, desktop []byte) (*noise.HandshakeState, error) {
	return noise.NewHandshakeState(noise.Config{
		CipherSuite:   noise.NewCipherSuite(noise.DH25519, noise.CipherChaChaPoly, noise.HashBLAKE2b),
		Pattern:       noise.HandshakeIK,
		Prologue:      []byte("homebase/1"),
		Initiator:     desktop != nil,
		StaticKeypair: own,
		PeerStatic:    desktop,
	})
}
