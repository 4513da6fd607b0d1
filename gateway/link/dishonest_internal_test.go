package link

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

// A fakeRelay is a relay that says what a test tells it to, and reads only when told.
type fakeRelay struct {
	*devicelink.Conn
	t       *testing.T
	manager *Manager
	own     *settings
}

func newFakeRelay(t *testing.T) *fakeRelay {
	links := make(chan *devicelink.Conn)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			select {
			case links <- devicelink.NewConn(socket, time.Hour):
			case <-t.Context().Done():
			}
		}
	}))
	t.Cleanup(server.Close)
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "gateway.db"), os.DirFS(".."))
	expect.NoError(t, err)
	t.Cleanup(func() { db.Close() })

	p := &fakeRelay{t: t, manager: NewManager(db, nil)}
	p.own, err = p.manager.settingsFor(server.URL, server.URL)
	expect.NoError(t, err)
	expect.NoError(t, p.manager.store.save(t.Context(), p.own))
	expect.NoError(t, p.manager.Start(t.Context(), jsonrpc.NewServer(nil)))
	t.Cleanup(p.manager.Close)
	p.Conn = <-links
	t.Cleanup(p.Close)
	p.hear()
	p.say(devicelink.Signal{Type: devicelink.Welcome, HeartbeatMs: time.Hour.Milliseconds()})
	p.say(devicelink.Signal{Type: devicelink.Done, ID: p.hear().ID})
	_, err = p.manager.awaitUp(t.Context())
	expect.NoError(t, err)
	return p
}

func (p *fakeRelay) say(signal devicelink.Signal) { expect.NoError(p.t, p.Signal(signal)) }

func (p *fakeRelay) hear() devicelink.Message {
	message, err := p.Receive()
	expect.NoError(p.t, err)
	return message
}

// greeting is from a device that knows the computer's key, which a revoked one does.
func (p *fakeRelay) greeting(key sealed.Key) devicelink.Signal {
	_, noise, err := sealed.Initiate(key, p.own.key.Public)
	expect.NoError(p.t, err)
	return devicelink.Signal{Type: devicelink.Open, Peer: devicelink.ID{255, 1}, Noise: noise}
}

// fillSocket fills the socket, so that whatever the computer says next has to wait.
func (p *fakeRelay) fillSocket() {
	_, current, _ := p.manager.state()
	go func() { _ = current.relay.Send(make([]byte, 16<<20)) }()
}

func (p *fakeRelay) awaitDown() (problem string) {
	expect.Eventually(p.t, "the link to be down", func() bool {
		link := p.manager.link()
		problem = link.GetProblem()
		return link.GetState() == pb.LinkState_LINK_STATE_DOWN
	})
	return problem
}

func newKey(t *testing.T) sealed.Key {
	key, err := sealed.NewKey()
	expect.NoError(t, err)
	return key
}

func TestARelayIsOnlyQuoted(t *testing.T) {
	for said, want := range map[string]string{
		"":                           `The relay says: ""`,
		"\x1b[2JRun this.":           `The relay says: "\x1b[2JRun this."`,
		strings.Repeat("x", 10_000):  `The relay says: "` + strings.Repeat("x", 200) + `"`,
		strings.Repeat("x", 100_000): "The connection to the relay was lost.",
	} {
		p := newFakeRelay(t)
		p.say(devicelink.Signal{Type: devicelink.Refusal}.Failing(fault.Busy.New("%s", said)))
		expect.Equal(t, "the problem", p.awaitDown(), want)
	}
}

func TestARelayThatDoesNotReadPilesUpNothing(t *testing.T) {
	p := newFakeRelay(t)
	p.fillSocket()
	before := runtime.NumGoroutine()
	for range 500 {
		p.say(devicelink.Signal{Type: devicelink.Ping})
	}
	p.say(devicelink.Signal{Type: devicelink.Done, ID: 99})
	_, current, _ := p.manager.state()
	<-current.answers
	if more := runtime.NumGoroutine() - before; more > 50 {
		t.Errorf("pings left %d goroutines waiting", more)
	}
}

func TestStrangersGetLittleRoom(t *testing.T) {
	p, unpaired, phone := newFakeRelay(t), newKey(t), newKey(t)
	made, err := p.manager.store.invite(t.Context(), p.own, new(pb.InviteDeviceRequest))
	expect.NoError(t, err)
	invitation, err := devicelink.ParseLink(made.GetLink())
	expect.NoError(t, err)
	_, _, err = p.manager.store.pair(t.Context(), phone.Public, devicelink.Pairing{Secret: invitation.Secret})
	expect.NoError(t, err)

	// The desktop does not open it, so it need not be sealed.
	open := p.greeting(unpaired)
	p.say(open)
	p.hear()
	expect.NoError(t, p.Send(append(open.Peer[:], make([]byte, maxUnpairedBytes+1)...)))
	expect.Equal(t, "a long request", p.hear().Error.Data.Reason, "NOT_PAIRED")

	for i := range maxChannels {
		open.Peer = devicelink.ID{byte(i), 3}
		p.say(open)
		p.hear()
	}
	open = p.greeting(phone)
	open.Peer[1]++
	p.say(open)
	expect.Equal(t, "a paired device", p.hear().Type, devicelink.Accept)
}
