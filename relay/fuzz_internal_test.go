package relay

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/relay/store"
	"github.com/homebase/homebase/test/expect"
)

func FuzzEnvelope(f *testing.F) {
	f.Add([]byte{})
	f.Add(slices.Concat(closeEnvelope(devicelink.ID{1}, errBacklog).encode()))
	f.Add(slices.Concat(envelope{toDevice, 7, true, devicelink.Message{Frame: make([]byte, 40)}}.encode()))
	f.Add([]byte("\x00\x00\x00\x00\x00\x00{\"type\":\"open\",\"self\":\"short\"}"))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if e, ok := decode(encoded); ok && e.Frame != nil {
			again, _ := decode(slices.Concat(e.encode()))
			expect.Equal(t, "the envelope", []any{again.to, again.reply, again.last, again.Frame}, []any{e.to, e.reply, e.last, e.Frame})
		}
		newNode(DefaultTimers(), nil).receive(devicelink.ID{1}, encoded)
	})
}

// Whatever both ends of a channel send, nothing is left once they have gone.
func FuzzMessages(f *testing.F) {
	frame := func(header string) []byte {
		return slices.Concat(make([]byte, 17), []byte{byte(len(header))}, []byte(header), make([]byte, 8+16))
	}
	f.Add(frame(`{"id":1,"method":"rpc.ping"}`), frame(`{"id":1,"more":true}`))
	f.Add(frame(`{"id":1,"method":"rpc.ping"}`), []byte(`{"type":"close","error":{"code":-32011}}`))
	f.Add(frame(`{"id":-1}`), bytes.Repeat([]byte{0xff}, 30))
	f.Add([]byte(`{"type":"open","noise":"AAAA"}`), []byte(`{"type":"accept"}`))
	f.Add([]byte(`{"type":"presence"}`), []byte(`{"type":"roster","id":1,"passes":[{"expiresAt":-1}]}`))
	rows, err := store.OpenSQLite(f.Context(), f.TempDir()+"/relay.db")
	expect.NoError(f, err)
	defer rows.Close()
	token, err := rows.AddAccount(f.Context(), "account")
	expect.NoError(f, err)

	f.Fuzz(func(t *testing.T, fromDevice, fromDesktop []byte) {
		n := newNode(DefaultTimers(), rows)
		// An ended link takes every message and writes none.
		sink := func() *link { return &link{ended: true, metrics: &n.metrics, capacity: n.queueBytes} }
		desktop, device := newClient(sink(), "desktop"), newClient(sink(), "device")
		expect.NoError(t, n.admit(t.Context(), desktop, devicelink.Signal{Type: devicelink.Hello, Version: devicelink.Version, Pass: "desktop", Enrolment: token}))
		device.Account = desktop.Account
		n.locked(func() { expect.NoError(t, n.attach(device)) })
		n.open(device, desktop.pass.ID(), nil)
		channel := device.channels[desktop.pass.ID()].id
		play := func(c *client, peer devicelink.ID, data []byte) {
			var message devicelink.Message
			if json.Unmarshal(data, &message.Signal) == nil {
				message.Peer = peer
			} else if len(data) >= len(peer) {
				message = devicelink.Message{Frame: slices.Concat(peer[:], data[len(peer):])}
			}
			_ = n.handle(c, &message)
		}
		for range 2 {
			play(device, desktop.pass.ID(), fromDevice)
			play(desktop, channel, fromDesktop)
		}
		n.locked(func() {
			n.detach(desktop)
			n.detach(device)
			expect.Equal(t, "what is left", len(n.clients)+len(n.desktops)+len(n.channels)+len(n.routes)+device.openRequests+device.requestBytes, 0)
		})
	})
}
