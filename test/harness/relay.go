package harness

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/coder/websocket"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

// NewRelay starts a relay for the length of the test, and returns it with the token
// of an account.
func (m *Mesh) NewRelay(flags ...string) (relay *rig.Relay, token string) {
	m.t.Helper()
	relay, err := m.StartRelay(m.Ctx, flags...)
	expect.NoError(m.t, err)
	m.t.Cleanup(relay.Close)
	token, err = relay.AddAccount(m.Ctx, "first")
	expect.NoError(m.t, err)
	return relay, token
}

// JoinNewRelay links the running mesh to a relay of its own.
func (m *Mesh) JoinNewRelay(flags ...string) *rig.Relay {
	m.t.Helper()
	relay, token := m.NewRelay(flags...)
	_, err := m.JoinRelay(m.Ctx, &pb.JoinRelayRequest{Url: relay.URL, EnrolmentToken: token})
	expect.NoError(m.t, err)
	return relay
}

// AwaitLink returns once the mesh's link is in a state.
func (m *Mesh) AwaitLink(state pb.LinkState) {
	m.t.Helper()
	expect.Eventually(m.t, state.String(), func() bool {
		got, err := m.GetLink(m.Ctx, new(pb.GetLinkRequest))
		return err == nil && got.GetLink().GetState() == state
	})
}

// Invitation returns the content of a new pairing link.
func (m *Mesh) Invitation() devicelink.Invitation {
	m.t.Helper()
	invited, err := m.InviteDevice(m.Ctx, new(pb.InviteDeviceRequest))
	expect.NoError(m.t, err)
	invitation, err := devicelink.ParseLink(invited.GetLink())
	expect.NoError(m.t, err)
	return invitation
}

// Pair spends an invitation on a new key, in this process.
func (m *Mesh) Pair(invitation devicelink.Invitation, name string) (remote.Computer, error) {
	key, err := sealed.NewKey()
	if err != nil {
		return remote.Computer{}, err
	}
	return remote.Pair(m.Ctx, invitation, key, name)
}

// Dial returns a device's connection, for the length of the test.
func (m *Mesh) Dial(computer remote.Computer) *remote.Conn {
	conn := computer.Connect()
	m.t.Cleanup(conn.Close)
	return conn
}

// DeviceIDs returns the paired devices, oldest first.
func (m *Mesh) DeviceIDs() (ids []string) {
	m.t.Helper()
	listed, err := m.ListDevices(m.Ctx, new(pb.ListDevicesRequest))
	expect.NoError(m.t, err)
	for _, device := range listed.GetDevices() {
		ids = append(ids, device.GetId())
	}
	return ids
}

// A Laptop is another computer, whose command line knows the mesh as "home".
type Laptop struct {
	m *Mesh
	// Dir is its data folder, and its current one.
	Dir home.Dir
}

// NewLaptop returns one that is not paired yet.
func (m *Mesh) NewLaptop() *Laptop {
	m.t.Helper()
	folder, err := os.MkdirTemp(m.Root, "laptop")
	expect.NoError(m.t, err)
	return &Laptop{m, home.Dir(folder)}
}

// Homebase prepares a command there.
func (l *Laptop) Homebase(args ...string) *exec.Cmd {
	command := l.m.Homebase(l.m.Ctx, args...)
	command.Dir, command.Env = string(l.Dir), append(command.Env, home.Variable+"="+string(l.Dir))
	return command
}

// CLI runs a command there.
func (l *Laptop) CLI(args ...string) Result {
	l.m.t.Helper()
	return l.m.Run(l.Homebase(args...))
}

// Remote runs a command with --remote that must succeed, and returns standard output.
func (l *Laptop) Remote(args ...string) string {
	l.m.t.Helper()
	result := l.CLI(append([]string{"--remote=home"}, args...)...)
	if result.Status != 0 {
		l.m.t.Fatalf("homebase --remote home %q: %+v", args, result)
	}
	return result.Stdout
}

// Pair adds the mesh as a remote.
func (l *Laptop) Pair(link string) remote.Computer {
	l.m.t.Helper()
	if result := l.CLI("remote", "add", "home", link); result.Status != 0 {
		l.m.t.Fatalf("homebase remote add: %+v", result)
	}
	return l.Computer()
}

// Computer returns what it has stored of the mesh.
func (l *Laptop) Computer() remote.Computer {
	l.m.t.Helper()
	computer, err := remote.Store{Dir: l.Dir}.Find("home")
	expect.NoError(l.m.t, err)
	return computer
}

// A laxRelay passes anything between anyone and one desktop.
type laxRelay struct {
	// links has the desktop under the zero id, and the devices under their channels'.
	links sync.Map
}

// StrangerPass is the one pass that a lax relay counts to another account.
const StrangerPass = "stranger"

// StartLaxRelay starts a relay that checks nothing, and returns its URL.
func (m *Mesh) StartLaxRelay() string {
	server := httptest.NewServer(new(laxRelay))
	m.t.Cleanup(server.Close)
	return server.URL
}

func (l *laxRelay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	conn := devicelink.NewConn(socket, time.Hour)
	defer conn.Close()
	self, account := devicelink.HashOf(rand.Text()).ID(), "own"
	for message, err := conn.Receive(); err == nil; message, err = conn.Receive() {
		switch message.Type {
		case devicelink.Hello:
			if l.links.Store(self, conn); message.Pass == StrangerPass {
				account = "other"
			}
			_ = conn.Signal(devicelink.Signal{Type: devicelink.Welcome, Account: account, HeartbeatMs: time.Hour.Milliseconds()})
		case devicelink.Roster, devicelink.Leave:
			self = devicelink.ID{}
			l.links.Store(self, conn)
			_ = conn.Signal(devicelink.Signal{Type: devicelink.Done, ID: message.ID})
		default:
			message.Account = account
			l.pass(self, message)
		}
	}
}

func (l *laxRelay) pass(from devicelink.ID, message devicelink.Message) {
	if message.Frame != nil {
		message.Peer = message.Frame.Peer()
		message.Frame.SetPeer(from)
	}
	var to devicelink.ID
	if from == to {
		to = message.Peer
	}
	message.Peer = from
	switch link, ok := l.links.Load(to); {
	case ok && message.Frame != nil:
		_ = link.(*devicelink.Conn).Send(message.Frame)
	case ok:
		_ = link.(*devicelink.Conn).Signal(message.Signal)
	}
}
