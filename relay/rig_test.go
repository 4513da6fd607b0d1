package relay_test

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/relay"
	"github.com/homebase/homebase/relay/store"
	"github.com/homebase/homebase/test/expect"
)

type (
	signal = devicelink.Signal
	header = sealed.Header
)

// A site is a relay under test. Desktops dial one node and devices the other, which
// with SQLite is the same.
type site struct {
	*testing.T
	storage    relay.Storage
	timers     relay.Timers
	queueBytes int
	rows       *store.Store
	home, away *node
}

type node struct {
	url  string
	stop func()
}

func (s *site) start() {
	s.home = s.startNode()
	if s.away = s.home; s.storage.Redis != "" {
		s.away = s.startNode()
	}
	var err error
	s.rows, err = s.storage.Open(s.Context())
	expect.NoError(s, err)
	s.Cleanup(func() { s.rows.Close() })
}

func (s *site) startNode() *node {
	return serve(s.T, func(ctx context.Context, listener net.Listener, ready func()) error {
		return relay.Serve(ctx, relay.Options{Timers: s.timers, Storage: s.storage, QueueBytes: s.queueBytes}, listener, ready)
	})
}

func serve(t *testing.T, run func(context.Context, net.Listener, func()) error) *node {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- run(ctx, listener, func() { close(ready) }) }()
	n := &node{"http://" + listener.Addr().String(), sync.OnceFunc(func() {
		cancel()
		expect.NoError(t, <-ended)
	})}
	select {
	case <-ready:
		t.Cleanup(n.stop)
	case err := <-ended:
		t.Fatal(err)
	}
	return n
}

func (s *site) account() (name, token string) {
	name = rand.Text()
	token, err := s.rows.AddAccount(s.Context(), name)
	expect.NoError(s, err)
	return name, token
}

func (s *site) get(url string) (status int, body string) {
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, url, nil)
	expect.NoError(s, err)
	response, err := http.DefaultClient.Do(request)
	expect.NoError(s, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	expect.NoError(s, err)
	return response.StatusCode, string(content)
}

// refused returns why a hello is refused.
func (s *site) refused(pass, token string) string {
	client, err := devicelink.Dial(s.Context(), s.away.url, pass, token)
	if err == nil {
		client.Close()
	}
	return expect.Reason(nil, err)
}

// An end is a desktop or a device. It reads only a few messages ahead of the test.
type end struct {
	*devicelink.Client
	t     *testing.T
	pass  string
	id    devicelink.ID
	inbox chan devicelink.Message
	err   error
}

func (s *site) dial(url, pass, token string) *end {
	s.Helper()
	client, err := devicelink.Dial(s.Context(), url, pass, token)
	expect.NoError(s, err)
	s.Cleanup(client.Close)
	e := &end{Client: client, t: s.T, pass: pass, id: devicelink.HashOf(pass).ID(), inbox: make(chan devicelink.Message, 2)}
	go func() {
		defer close(e.inbox)
		defer client.Close()
		for {
			var message devicelink.Message
			if message, e.err = client.Receive(); e.err != nil {
				return
			}
			select {
			case e.inbox <- message:
			case <-s.Context().Done():
				return
			}
		}
	}()
	return e
}

func (s *site) desktop(token string) *end { return s.dial(s.home.url, rand.Text(), token) }

// devices makes them a desktop's whole roster.
func (s *site) devices(desktop *end, count int) (devices []*end) {
	passes := make([]string, count)
	for i := range passes {
		passes[i] = rand.Text()
	}
	expect.Equal(s, "the roster's refusal", desktop.roster(lasting(passes...)), "")
	for _, pass := range passes {
		devices = append(devices, s.dial(s.away.url, pass, ""))
	}
	return devices
}

// pair returns a new account's desktop and device, and the channel between them.
func (s *site) pair() (desktop, device *end, channel devicelink.ID) {
	_, token := s.account()
	desktop = s.desktop(token)
	device = s.devices(desktop, 1)[0]
	return desktop, device, device.open(desktop)
}

func lasting(passes ...string) (roster []devicelink.Pass) {
	for _, pass := range passes {
		roster = append(roster, devicelink.Pass{Hash: devicelink.HashOf(pass)})
	}
	return roster
}

func (e *end) say(s signal) {
	e.t.Helper()
	expect.NoError(e.t, e.Signal(s))
}

func (e *end) wait() (message devicelink.Message, open bool) {
	e.t.Helper()
	select {
	case message, open = <-e.inbox:
	case <-time.After(expect.Patience):
		e.t.Fatal("nothing came")
	}
	return message, open
}

func (e *end) next() devicelink.Message {
	e.t.Helper()
	message, open := e.wait()
	if !open {
		e.t.Fatalf("the link ended: %v", e.err)
	}
	return message
}

// ended returns why the link ends, whatever comes before that.
func (e *end) ended() string {
	e.t.Helper()
	for {
		if _, open := e.wait(); !open {
			return expect.Reason(nil, e.err)
		}
	}
}

func reasonOf(message devicelink.Message) string {
	if message.Error == nil {
		return ""
	}
	return string(message.Error.Data.Reason)
}

// hears checks the next signal.
func (e *end) hears(kind devicelink.Type, id uint32, peer devicelink.ID, reason string) devicelink.Message {
	e.t.Helper()
	message := e.next()
	expect.Equal(e.t, "the signal", []any{message.Type, message.ID, message.Peer, reasonOf(message)}, []any{kind, id, peer, reason})
	return message
}

// gets checks the next frame.
func (e *end) gets(peer devicelink.ID, want header) devicelink.Frame {
	e.t.Helper()
	message := e.next()
	if message.Frame == nil {
		e.t.Fatalf("got %s %s, not a frame", message.Type, reasonOf(message))
	}
	got, err := sealed.Peek(message.Frame.Sealed())
	expect.NoError(e.t, err)
	expect.Equal(e.t, "the frame", []any{message.Frame.Peer(), got}, []any{peer, want})
	return message.Frame
}

// isQuiet shows that the link is up, and that nothing waits on it.
func (e *end) isQuiet() {
	e.t.Helper()
	e.say(signal{Type: devicelink.Ping})
	e.hears(devicelink.Pong, 0, devicelink.ID{}, "")
}

func (e *end) roster(passes []devicelink.Pass) (refusal string) {
	e.t.Helper()
	e.say(signal{Type: devicelink.Roster, ID: 7, Passes: passes})
	answer := e.next()
	expect.Equal(e.t, "the answer's id", answer.ID, 7)
	return reasonOf(answer)
}

func (e *end) presence() []devicelink.Desktop {
	e.t.Helper()
	e.say(signal{Type: devicelink.Presence})
	return e.hears(devicelink.Presence, 0, devicelink.ID{}, "").Desktops
}

func (e *end) open(desktop *end) (channel devicelink.ID) {
	e.t.Helper()
	e.say(signal{Type: devicelink.Open, Peer: desktop.id, Account: "a lie", Noise: []byte("first")})
	opened := desktop.next()
	expect.Equal(e.t, "the open", opened.Signal, signal{Type: devicelink.Open, Peer: opened.Peer, Account: e.Account, Noise: []byte("first")})
	desktop.say(signal{Type: devicelink.Accept, Peer: opened.Peer, Noise: []byte("second")})
	expect.Equal(e.t, "the handshake", string(e.hears(devicelink.Accept, 0, desktop.id, "").Noise), "second")
	return opened.Peer
}

// send makes a frame that is sound to a relay, which has no key.
func (e *end) send(peer devicelink.ID, h header, size int) devicelink.Frame {
	e.t.Helper()
	encoded, err := json.Marshal(h)
	expect.NoError(e.t, err)
	frame := append(binary.BigEndian.AppendUint16(peer[:], uint16(len(encoded))), encoded...)
	frame = binary.BigEndian.AppendUint64(frame, uint64(size))
	records := make([]byte, size+16*max(1, (size+sealed.RecordBytes-1)/sealed.RecordBytes))
	copy(records[len(records)-16:], rand.Text())
	frame = append(frame, records...)
	expect.NoError(e.t, e.Send(frame))
	return frame
}

func ping(id uint32) header { return header{ID: id, Method: devicelink.MethodPing} }

// call sends a request and its reply along a channel.
func (e *end) call(desktop *end, channel devicelink.ID, id uint32) {
	e.t.Helper()
	e.send(desktop.id, ping(id), 0)
	desktop.gets(channel, ping(id))
	desktop.send(channel, header{ID: id}, 2)
	e.gets(desktop.id, header{ID: id})
}
