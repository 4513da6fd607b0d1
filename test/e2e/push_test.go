package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

const (
	needsApproval = "The agent needs your approval."
	agentIsDone   = "The agent is done."
)

// attend looks at a session until leave is called.
func attend(t *testing.T, m *harness.Mesh, s *harness.Session) (leave func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(m.Ctx)
	open := func() (pb.PushService_AttendSessionClient, error) {
		return m.AttendSession(ctx, &pb.AttendSessionRequest{AppSessionId: s.ID})
	}
	stream, err := open()
	expect.NoError(t, err)
	expect.Equal(t, "attending", expect.Reason(stream.Recv()), "")
	go func() {
		for err == nil {
			if _, ended := stream.Recv(); ended != nil {
				stream, err = open()
			}
		}
	}()
	return cancel
}

// Each step ends in a notice, so one too many shows as the wrong one in a later step.
func TestPushTellsOnceWhatNobodySees(t *testing.T) {
	m := harness.Start(t)
	s, other := m.NewSession(codex, harness.Ask), m.NewSession(codex, harness.Ask)
	s.Update(&pb.UpdateSessionRequest{Title: new(strings.Repeat("<", 1000))})
	s.Play()
	stuck, browser := m.NewPushEndpoint(), m.NewPushEndpoint()
	stuck.Refuse(harness.Stall)
	stuck.Subscribe(m.Ctx)
	browser.Subscribe(m.Ctx)
	ask := model.Step{Command: "touch file"}

	t.Log("A viewer of another session holds nothing back, and a passing failure loses nothing.")
	leave := attend(t, m, other)
	s.Send(ask, model.Step{Tool: "notify_user", Input: map[string]any{"text": strings.Repeat("&", 1000)}}, ask)
	first := browser.Expect(needsApproval)
	expect.Equal(t, "session and title", first.SessionID+first.Title, s.ID+strings.Repeat("<", 60)+"…")
	browser.Refuse(http.StatusServiceUnavailable)
	s.Answer(harness.Allow)
	browser.Expect(strings.Repeat("&", 200) + "…")
	browser.Expect(needsApproval)

	t.Log("A viewer sees an end and a request, but leaves another behind. A stop is no news.")
	other.Play()
	other.Send(ask, ask)
	other.Answer(harness.Allow)
	waiting := other.AwaitRequest()
	m.Crash("outbox")
	leave()
	expect.Equal(t, "the request", browser.Expect(needsApproval).ID, waiting.GetId())
	other.Stop()
	other.AwaitEnd()

	t.Log("A restart repeats nothing, and loses nothing that happened meanwhile.")
	m.Signal("gateway", syscall.SIGSTOP)
	s.Answer(harness.Allow)
	s.AwaitSuccess()
	m.Crash("gateway")
	browser.Expect(agentIsDone)

	t.Log("A run that the next follows at once is no news.")
	gate := make(chan struct{})
	s.Send(model.Step{Text: "One moment.", Hold: gate})
	s.Send(model.Step{Status: http.StatusBadRequest})
	close(gate)
	browser.Expect("The run failed.")

	t.Log("A terminal is a viewer too.")
	terminal := openTerminal(t, m.Homebase(m.Ctx, "run", "--agent=codex", m.Model.Script(ask)))
	terminal.expect("Allow?", "y\n")
	expect.Equal(t, "run", terminal.exitStatus(), 0)
	other.Send(model.Step{LimitResetsAt: model.WindowResetsAt()})
	browser.Expect("The agent has reached its usage limit.")

	expect.Lacks(t, "the log", m.Read(m.Dir().Log()), strings.TrimPrefix(browser.Subscription.GetEndpoint(), "http://"))
}

func TestPushSubscriptions(t *testing.T) {
	m := harness.Start(t)
	browser := m.NewPushEndpoint()
	subscribe := func(ctx context.Context, endpoint, auth string) string {
		return expect.Reason(m.Subscribe(ctx, &pb.SubscribeRequest{Endpoint: endpoint, P256Dh: browser.Subscription.GetP256Dh(), Auth: auth}))
	}
	test := func(ctx context.Context, endpoint string) (outcome string) {
		_, err := m.TestPush(ctx, &pb.TestPushRequest{Endpoint: endpoint})
		return fmt.Sprint(expect.Reason(nil, err), " ", err)
	}
	endpoints := func(ctx context.Context) []string {
		got, err := m.GetPush(ctx, new(pb.GetPushRequest))
		expect.NoError(t, err)
		return got.GetEndpoints()
	}
	plain, auth := browser.Subscription.GetEndpoint(), browser.Subscription.GetAuth()
	secure := strings.Replace(plain, "http:", "https:", 1)

	expect.Equal(t, "plain http", subscribe(m.Ctx, plain, auth), "INVALID_ENDPOINT")
	expect.Equal(t, "a short secret", subscribe(m.Ctx, secure, "abcd"), "INVALID_PUSH_KEYS")
	for _, endpoint := range []string{secure, strings.Replace(secure, "127.0.0.1", "localhost", 1)} {
		expect.Equal(t, endpoint, subscribe(m.Ctx, endpoint, auth), "")
		expect.Contains(t, endpoint, test(m.Ctx, endpoint), "PRIVATE_ADDRESS")
	}
	for i := range 8 {
		expect.Equal(t, "one more", subscribe(m.Ctx, fmt.Sprint(secure, i), auth), "")
	}
	expect.Equal(t, "the oldest left", endpoints(m.Ctx)[0], secure+"0")

	browser.Subscribe(m.Ctx)
	browser.Refuse(http.StatusTemporaryRedirect)
	expect.Contains(t, "a redirect", test(m.Ctx, plain), "PUSH_REFUSED", `307 "Not today."`)
	browser.Refuse(http.StatusGone)
	expect.Contains(t, "a subscription that is gone", test(m.Ctx, plain), "NOT_SUBSCRIBED")
	expect.Contains(t, "after that", test(m.Ctx, plain), "NOT_SUBSCRIBED")
	expect.Equal(t, "requests", browser.Requests.Load(), 2)
	browser.Subscribe(m.Ctx)
	expect.Equal(t, "a test", test(m.Ctx, plain), " <nil>")
	browser.Expect("Notifications work.")

	t.Log("A pairing is announced, and a device has its own subscriptions.")
	relay, err := m.StartRelay(m.Ctx)
	expect.NoError(t, err)
	defer relay.Close()
	token, err := relay.AddAccount(m.Ctx, "home")
	expect.NoError(t, err)
	expect.NoError(t, m.Link(m.Ctx, relay.URL, token))
	invitation, err := m.Invite(m.Ctx)
	expect.NoError(t, err)
	m.MustCLI("remote", "add", "desk", invitation)
	listed, err := m.ListDevices(m.Ctx, new(pb.ListDevicesRequest))
	expect.NoError(t, err)
	device := listed.GetDevices()[0]
	expect.Equal(t, "title", browser.Expect(device.GetName()).Title, "A new device was paired")

	asDevice := rpc.WithDevice(m.Ctx, device.GetId())
	expect.Contains(t, "a private endpoint", m.CLI("--remote=desk", "call", "push.subscribe", protojson.Format(browser.Subscription)).Stderr, "allowPrivateAddress")
	m.MustCLI("--remote=desk", "call", "push.subscribe", protojson.Format(&pb.SubscribeRequest{Endpoint: secure, P256Dh: browser.Subscription.GetP256Dh(), Auth: auth}))
	m.MustCLI("--remote=desk", "call", "push.unsubscribe", fmt.Sprintf(`{"endpoint": %q}`, plain))
	expect.Contains(t, "a test of another's", test(asDevice, plain), "NOT_SUBSCRIBED")
	expect.Equal(t, "a test of one's own", test(m.Ctx, plain), " <nil>")

	t.Log("This computer's end with its sign-ins, and a device's with its pairing.")
	m.Restart()
	expect.Equal(t, "this computer's", len(endpoints(m.Ctx)), 0)
	expect.Equal(t, "the device's", endpoints(asDevice), []string{secure})
	m.MustCLI("devices", "revoke", device.GetId())
	expect.Equal(t, "the revoked device's", len(endpoints(asDevice)), 0)
}
