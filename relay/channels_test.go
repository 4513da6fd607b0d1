package relay_test

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/tap"
)

// largeBytes is about the largest request that a client sends.
const largeBytes = 8 << 20

func stream(id uint32) header {
	for _, method := range api.Public() {
		if method.Remote() && method.IsStreamingServer() {
			return header{ID: id, Method: method.Public.GetName(), Key: "key"}
		}
	}
	panic("no method streams")
}

func testForwarding(s *site) {
	desktop, device, channel := s.pair()
	large := device.send(desktop.id, ping(1), largeBytes)
	for id := range uint32(100) {
		device.send(desktop.id, ping(2+id), 10)
	}
	expect.Equal(s, "the large request is whole", bytes.Equal(desktop.gets(channel, ping(1)).Sealed(), large.Sealed()), true)
	for id := range uint32(100) {
		desktop.gets(channel, ping(2+id))
		desktop.send(channel, header{ID: 2 + id}, 10)
	}
	for id := range uint32(100) {
		device.gets(desktop.id, header{ID: 2 + id})
	}

	device.say(signal{Type: devicelink.Open, Peer: desktop.id})
	desktop.hears(devicelink.Close, 0, channel, "")
	second := desktop.next().Peer
	desktop.send(channel, header{ID: 1}, 0)
	desktop.hears(devicelink.Close, 0, channel, "")
	desktop.say(signal{Type: devicelink.Close, Peer: second}.Failing(fault.Unauthorized.Because("NOT_PAIRED", "No.")))
	device.hears(devicelink.Close, 0, desktop.id, "NOT_PAIRED")
	device.send(desktop.id, ping(1), 0)
	device.hears(devicelink.Refusal, 1, desktop.id, "DESKTOP_RECONNECTING")

	third := device.open(desktop)
	device.Close()
	desktop.hears(devicelink.Close, 0, third, "")
}

func testOwnAnswers(s *site) {
	desktop, device, channel := s.pair()
	for i, method := range api.Public() {
		request := header{ID: uint32(i + 1), Method: method.Public.GetName()}
		device.send(desktop.id, request, 0)
		switch {
		case !method.Remote():
			expect.Equal(s, "the code", device.hears(devicelink.Refusal, request.ID, desktop.id, "UNKNOWN_METHOD").Error.Code, -32601)
		case method.Mutates():
			expect.Equal(s, "the code", device.hears(devicelink.Refusal, request.ID, desktop.id, "IDEMPOTENCY_KEY_REQUIRED").Error.Code, -32026)
			request.Key = "key"
			device.send(desktop.id, request, 0)
			fallthrough
		default:
			desktop.gets(channel, request)
		}
	}
	// Method and key come before presence.
	nowhere := devicelink.ID{1}
	device.send(nowhere, header{ID: 1, Method: "no.such"}, 0)
	device.hears(devicelink.Refusal, 1, nowhere, "UNKNOWN_METHOD")
	device.send(nowhere, header{ID: 2, Method: "outbox.submit"}, 0)
	device.hears(devicelink.Refusal, 2, nowhere, "IDEMPOTENCY_KEY_REQUIRED")

	device.send(desktop.id, header{Method: "outbox.submit"}, 0)
	device.hears(devicelink.Close, 0, desktop.id, "IDEMPOTENCY_KEY_REQUIRED")
	desktop.hears(devicelink.Close, 0, channel, "")
	expect.NoError(s, device.Send(append(desktop.id[:], "no header"...)))
	device.hears(devicelink.Close, 0, desktop.id, "BAD_FRAME")
	expect.NoError(s, device.Send([]byte("short")))
	expect.Equal(s, "a message that is no frame", device.ended(), "NOT_JSON")
}

func testADesktopGoes(s *site) {
	desktop, device, channel := s.pair()
	device.call(desktop, channel, 1)
	for _, request := range []header{ping(2), stream(3)} {
		device.send(desktop.id, request, 0)
		desktop.gets(channel, request)
	}
	expect.Equal(s, "online", device.presence()[0].Online, true)
	before := time.Now().UnixMilli()
	desktop.Close()
	expect.Equal(s, "the code", device.hears(devicelink.Refusal, 2, desktop.id, "DESKTOP_RECONNECTING").Error.Code, -32011)
	device.hears(devicelink.Refusal, 3, desktop.id, "DESKTOP_RECONNECTING")
	device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")

	device.send(desktop.id, header{Method: devicelink.MethodAck}, 0)
	device.send(desktop.id, ping(4), 0)
	device.hears(devicelink.Refusal, 4, desktop.id, "DESKTOP_RECONNECTING")
	device.say(signal{Type: devicelink.Open, Peer: desktop.id})
	device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")
	expect.Eventually(s, "the desktop to be offline", func() bool { return !device.presence()[0].Online })
	expect.Equal(s, "last seen as it went", device.presence()[0].LastSeenAt >= before, true)

	desktop = s.dial(s.home.url, desktop.pass, "")
	device.call(desktop, device.open(desktop), 1)
}

func testReplacement(s *site) {
	desktop, device, _ := s.pair()
	for _, next := range []*node{s.home, s.away, s.home} {
		second := s.dial(next.url, desktop.pass, "")
		expect.Equal(s, "the first connection", desktop.ended(), "REPLACED")
		device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")
		desktop = second
		device.call(desktop, device.open(desktop), 1)
	}
}

func testTimeouts(s *site) {
	desktop, device, channel := s.pair()
	device.send(desktop.id, stream(1), 0)
	desktop.gets(channel, stream(1))
	device.send(desktop.id, ping(2), 0)
	desktop.gets(channel, ping(2))
	expect.Equal(s, "the code", device.hears(devicelink.Refusal, 2, desktop.id, "TIMEOUT").Error.Code, -32012)
	desktop.send(channel, header{ID: 2}, 0)
	device.gets(desktop.id, header{ID: 2})

	id := uint32(2)
	expect.Eventually(s, "a piece to come in time", func() bool {
		id++
		device.send(desktop.id, ping(id), 0)
		desktop.gets(channel, ping(id))
		time.Sleep(shortTimeout / 2)
		sentAt := time.Now()
		desktop.send(channel, header{ID: id, More: true}, 0)
		if first, second := device.next(), device.next(); first.Frame == nil || reasonOf(second) != "TIMEOUT" {
			return false
		}
		expect.Equal(s, "the piece restarted the timer", time.Since(sentAt) >= shortTimeout, true)
		return true
	})

	desktop.Close()
	device.hears(devicelink.Refusal, 1, desktop.id, "DESKTOP_RECONNECTING") // The stream was still open.
	device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")
	expect.Eventually(s, "the desktop to be offline", func() bool { return !device.presence()[0].Online })
	device.send(desktop.id, ping(9), 0)
	expect.Equal(s, "the code", device.hears(devicelink.Refusal, 9, desktop.id, "DESKTOP_OFFLINE").Error.Code, -32010)
	device.say(signal{Type: devicelink.Open, Peer: desktop.id})
	device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_OFFLINE")
}

func testHeartbeats(s *site) {
	wire := tap.Start(s.home.url)
	defer wire.Close()
	enrolled, device, _ := s.pair()
	desktop := s.dial(wire.URL, enrolled.pass, "")
	device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")
	device.open(desktop)

	wire.Filter(func(ctx context.Context, _ tap.Message) []tap.Message {
		<-ctx.Done()
		return nil
	})
	device.send(desktop.id, ping(1), 0)
	device.hears(devicelink.Refusal, 1, desktop.id, "DESKTOP_RECONNECTING")
	device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")
	expect.Equal(s, "the desktop's side", desktop.ended(), "RELAY_UNREACHABLE")
	device.isQuiet()
}

func testRequestBounds(s *site) {
	desktop, device, channel := s.pair()
	for id := range uint32(513) {
		device.send(desktop.id, ping(id+1), 0)
	}
	device.hears(devicelink.Refusal, 513, desktop.id, "BUSY")
	device.send(desktop.id, header{Method: devicelink.MethodAck}, 0)
	for id := range uint32(512) {
		desktop.gets(channel, ping(id+1))
	}
	desktop.gets(channel, header{Method: devicelink.MethodAck})
	desktop.send(channel, header{ID: 1}, 0)
	device.gets(desktop.id, header{ID: 1})
	device.call(desktop, channel, 514)
}

func testAStalledDevice(s *site) {
	_, token := s.account()
	desktop := s.desktop(token)
	devices := s.devices(desktop, 2)
	stalled, brisk := devices[0], devices[1]
	toStalled, toBrisk := stalled.open(desktop), brisk.open(desktop)

	// This desktop keeps to no window.
	var sent uint32
	for ; len(desktop.inbox) == 0; sent++ {
		desktop.send(toStalled, header{ID: sent, More: true}, 2*sealed.RecordBytes)
		desktop.send(toBrisk, header{ID: sent}, 0)
		brisk.gets(desktop.id, header{ID: sent})
	}
	desktop.hears(devicelink.Close, 0, toStalled, "")
	expect.Equal(s, "the queue was used up first", sent*2*sealed.RecordBytes > shortQueueBytes, true)
	var id uint32
	for message := range stalled.inbox {
		got, err := sealed.Peek(message.Frame.Sealed())
		expect.NoError(s, err)
		expect.Equal(s, "the next frame before the end", got.ID, id)
		id++
	}
}

func testAStalledDesktop(s *site) {
	desktop, device, _ := s.pair()
	for id := range uint32(4) {
		device.send(desktop.id, ping(id+1), shortQueueBytes/5)
	}
	device.hears(devicelink.Refusal, 4, desktop.id, "BUSY")
	for len(device.inbox) == 0 {
		device.send(desktop.id, header{Method: devicelink.MethodCancel}, shortQueueBytes/16)
	}
	device.hears(devicelink.Close, 0, desktop.id, "BUSY")
	for message := desktop.next(); message.Type != devicelink.Close; message = desktop.next() {
		expect.Equal(s, "a frame from before the close", message.Frame != nil, true)
	}
	device.call(desktop, device.open(desktop), 1)
}

func testStopping(s *site) {
	desktop, device, _ := s.pair()
	status, _ := s.get(s.home.url + "/healthz")
	expect.Equal(s, "health", status, http.StatusOK)
	_, icon := s.get(s.home.url + "/icon.svg")
	expect.Contains(s, "a file of the page", icon, "<svg")

	s.home.stop()
	expect.Equal(s, "the desktop's link", desktop.ended(), "RELAY_UNREACHABLE")
	expect.Contains(s, "what it was told", desktop.err.Error(), "stopping")
	if s.away != s.home {
		device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")
	}
	next := s.startNode()
	device = s.dial(next.url, device.pass, "")
	device.say(signal{Type: devicelink.Open, Peer: desktop.id})
	device.hears(devicelink.Close, 0, desktop.id, "DESKTOP_RECONNECTING")
	desktop = s.dial(next.url, desktop.pass, "")
	device.call(desktop, device.open(desktop), 1)
}
