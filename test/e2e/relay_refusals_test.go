package e2e_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/tap"
)

func TestOnlyPairedDevicesGetIn(t *testing.T) {
	m := harness.New(t)
	m.Write("bin/notify-send", "#!/bin/sh\necho \"$@\" >>\"$HOME/announced\"\n")
	m.Write("bin/osascript", m.Read("bin/notify-send"))
	m.Env["PATH"] = filepath.Join(m.Project, "bin") + ":" + m.Env["PATH"]
	m.Up()
	plainLinksAreNeverDialled(t, m)
	relay := m.JoinNewRelay()

	invitation := m.Invitation()
	guessed := invitation
	guessed.Secret = rand.Text()
	expect.Equal(t, "a wrong secret", expect.Reason(m.Pair(guessed, "Guess")), "LINK_EXPIRED")
	phone, err := m.Pair(invitation, "Phone")
	expect.NoError(t, err)
	expect.Equal(t, "a spent link", expect.Reason(m.Pair(invitation, "Latecomer")), "LINK_EXPIRED")
	expect.Equal(t, "devices", m.DeviceIDs(), []string{phone.DeviceID})
	announced := filepath.Join(m.Home, "announced")
	expect.Eventually(t, "the announcement", func() bool {
		return m.Exists(announced) && strings.Contains(m.Read(announced), "Homebase paired with Phone")
	})

	changedFramesAreRefused(t, m, relay, phone)
	otherAccountsAreRefused(t, m, relay, phone)
	phone = linkingAnewEndsEveryPairing(t, m, relay, phone)
	revoked := revokingDropsOneDevice(t, m, phone)
	theDesktopNeedsNoHonestRelay(t, m, relay, phone, revoked)

	m.MustCLI("unlink")
	expect.Equal(t, "devices after unlink", m.DeviceIDs(), nil)
	aTunnelLeadsToARelayHere(t, m)
}

// answer makes one attempt on a new channel, and returns the reason if it is refused.
func answer(m *harness.Mesh, computer remote.Computer, method, key, params string) string {
	conn := computer.Connect()
	defer conn.Close()
	response, err := conn.Exchange(m.Ctx, method, key, []byte(params))
	if err != nil {
		return expect.Reason(nil, err)
	}
	return expect.Reason(remote.Result(response))
}

func sessionCount(t *testing.T, m *harness.Mesh) int {
	listed, err := m.ListSessions(m.Ctx, new(pb.ListSessionsRequest))
	expect.NoError(t, err)
	return len(listed.GetSessions())
}

func plainLinksAreNeverDialled(t *testing.T, m *harness.Mesh) {
	var dials atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { dials.Add(1) }))
	defer proxy.Close()
	const plain = "ws://relay.invalid"
	address := devicelink.Address{Relay: plain, Pass: "pass", DesktopKey: make([]byte, sealed.KeyBytes)}
	link := devicelink.Invitation{Address: address, Page: plain, Secret: "secret"}.Link()
	for _, args := range [][]string{
		{"link", plain}, {"pair", "--via", plain}, {"remote", "add", "home", link},
		{"call", "link.join", harness.Encode(t, object{"url": plain, "enrolmentToken": "token"})},
	} {
		command := m.Homebase(m.Ctx, append(args, "--json")...)
		command.Env, command.Stdin = append(command.Env, "HTTP_PROXY="+proxy.URL), strings.NewReader("token")
		expect.Contains(t, args[0], m.Run(command).Stderr, "INSECURE_RELAY")
	}
	expect.Equal(t, "dials", dials.Load(), 0)
}

func changedFramesAreRefused(t *testing.T, m *harness.Mesh, relay *rig.Relay, phone remote.Computer) {
	defer relay.Filter(nil)
	meddle := func(toRelay bool, marker string, change func(tap.Message) []tap.Message) {
		var done atomic.Bool
		relay.Filter(func(_ context.Context, message tap.Message) []tap.Message {
			if message.Frame && message.ToRelay == toRelay && bytes.Contains(message.Data, []byte(marker)) && !done.Swap(true) {
				return change(message)
			}
			return []tap.Message{message}
		})
	}
	replace := func(old, with string) func(tap.Message) []tap.Message {
		return func(message tap.Message) []tap.Message {
			message.Data = bytes.Replace(message.Data, []byte(old), []byte(with), 1)
			return []tap.Message{message}
		}
	}
	flip := func(message tap.Message) []tap.Message {
		message.Data[len(message.Data)-20] ^= 1
		return []tap.Message{message}
	}
	create := harness.Encode(t, object{"projectDirectory": m.Project, "agent": "AGENT_CODEX"})
	for what, change := range map[string]func(tap.Message) []tap.Message{
		"id": replace(`"id":1`, `"id":2`), "method": replace("session.create", "session.update"), "key": replace("key-a", "key-b"), "body": flip,
	} {
		meddle(true, "session.create", change)
		expect.Equal(t, "a request with a changed "+what, answer(m, phone, "session.create", "key-a", create), "BAD_FRAME")
	}
	expect.Equal(t, "sessions made", sessionCount(t, m), 0)
	meddle(false, `{"id":1}`, flip)
	expect.Equal(t, "a changed reply", answer(m, phone, "session.list", "", "{}"), "BAD_FRAME")

	// A request is played again on its own channel, and then on a new one.
	conn, recorded := m.Dial(phone), make(chan tap.Message, 1)
	meddle(true, "session.create", func(message tap.Message) []tap.Message {
		recorded <- message
		return []tap.Message{message}
	})
	_, err := conn.Exchange(m.Ctx, "session.create", "key-a", []byte(create))
	expect.NoError(t, err)
	first := <-recorded
	for range 2 {
		meddle(true, devicelink.MethodPing, func(tap.Message) []tap.Message { return []tap.Message{first} })
		expect.Equal(t, "a replay", expect.Reason(conn.Exchange(m.Ctx, devicelink.MethodPing, "", nil)), "BAD_FRAME")
	}
	expect.Equal(t, "sessions made", sessionCount(t, m), 1)
}

// otherAccountsAreRefused lends a paired key to a device of another account's desktop.
func otherAccountsAreRefused(t *testing.T, m *harness.Mesh, relay *rig.Relay, stranger remote.Computer) {
	token, err := relay.AddAccount(m.Ctx, "second")
	expect.NoError(t, err)
	desktop, err := devicelink.Dial(m.Ctx, relay.URL, rand.Text(), token)
	expect.NoError(t, err)
	defer desktop.Close()
	stranger.Pass = rand.Text()
	expect.Equal(t, "an unknown pass", answer(m, stranger, "session.list", "", "{}"), "UNKNOWN_PASS")
	expect.NoError(t, desktop.Signal(devicelink.Signal{Type: devicelink.Roster, ID: 1, Passes: []devicelink.Pass{{Hash: devicelink.HashOf(stranger.Pass)}}}))
	_, err = desktop.Receive()
	expect.NoError(t, err)
	expect.Equal(t, "another account's device", answer(m, stranger, "session.list", "", "{}"), "UNKNOWN_DESKTOP")
}

func linkingAnewEndsEveryPairing(t *testing.T, m *harness.Mesh, relay *rig.Relay, phone remote.Computer) remote.Computer {
	token, err := relay.AddAccount(m.Ctx, "third")
	expect.NoError(t, err)
	expect.Contains(t, "another account's token", fmt.Sprint(m.Link(m.Ctx, relay.URL, token)), "homebase unlink")
	unspent := m.Invitation()
	m.MustCLI("unlink")
	expect.NoError(t, m.Link(m.Ctx, relay.URL, token))
	expect.Equal(t, "an earlier device, and an earlier link",
		[]string{answer(m, phone, "session.list", "", "{}"), expect.Reason(m.Pair(unspent, "Late"))}, []string{"UNKNOWN_PASS", "LINK_EXPIRED"})
	phone, err = remote.Pair(m.Ctx, m.Invitation(), phone.Key, "Phone")
	expect.NoError(t, err)
	return phone
}

func revokingDropsOneDevice(t *testing.T, m *harness.Mesh, phone remote.Computer) (revoked remote.Computer) {
	laptop := m.NewLaptop()
	spent := m.Invitation().Link()
	laptop.Pair(spent)
	link, err := m.Invite(m.Ctx)
	expect.NoError(t, err)
	again := laptop.Pair(link)
	expect.Equal(t, "devices after pairing twice", m.DeviceIDs(), []string{phone.DeviceID, again.DeviceID})
	expect.Contains(t, "a failed pairing", laptop.CLI("remote", "add", "home", spent).Stderr, "spent")

	watcher := openTerminal(t, laptop.Homebase("--remote=home", "sessions", "--watch"))
	watcher.expect("TITLE", "")
	stays, err := api.NewClients(m.Dial(phone)).WatchSessions(m.Ctx, new(pb.WatchSessionsRequest))
	expect.NoError(t, err)
	_, err = stays.Recv()
	expect.NoError(t, err)
	expect.Equal(t, "connected", strings.Count(m.MustCLI("devices"), "connected"), 2)

	m.MustCLI("devices", "revoke", again.DeviceID[:8])
	watcher.expect("not paired", "")
	expect.Equal(t, "its exit status", watcher.exitStatus(), 1)
	for created, change := m.NewSession(pb.Agent_AGENT_CODEX, harness.Ask), new(pb.WatchSessionsResponse); change.GetUpsert().GetId() != created.ID; {
		change, err = stays.Recv()
		expect.NoError(t, err)
	}

	anew := laptop.Pair(m.Invitation().Link())
	expect.Equal(t, "its key", anew.Key, again.Key)
	expect.Equal(t, "devices after pairing anew", m.DeviceIDs(), []string{phone.DeviceID, anew.DeviceID})
	expect.Equal(t, "a call", answer(m, anew, "session.list", "", "{}"), "")
	expect.NoError(t, anew.Unpair(m.Ctx))
	return anew
}

func theDesktopNeedsNoHonestRelay(t *testing.T, m *harness.Mesh, relay *rig.Relay, phone, revoked remote.Computer) {
	relay.LeadTo(m.StartLaxRelay())
	relay.Cut()
	expect.Eventually(t, "the desktop to reach the lax relay", func() bool {
		ctx, cancel := context.WithTimeout(m.Ctx, time.Second)
		defer cancel()
		_, err := m.Dial(phone).Exchange(ctx, devicelink.MethodPing, "", nil)
		return err == nil
	})

	for _, method := range api.Public() {
		if name := method.Public.GetName(); !method.Remote() {
			expect.Equal(t, name, answer(m, phone, name, rand.Text(), "{}"), "LOCAL_ONLY")
		}
	}
	projects, err := m.ListProjects(m.Ctx, new(pb.ListProjectsRequest))
	expect.NoError(t, err)
	id := projects.GetProjects()[0].GetId()
	for params, method := range map[string]string{
		fmt.Sprintf(`{"directory": %q, "trusted": true}`, m.Project):         "project.add",
		fmt.Sprintf(`{"projectId": %q, "setupCommand": "true"}`, id):         "project.update",
		fmt.Sprintf(`{"projectId": %q, "wrapper": {"words": ["nice"]}}`, id): "project.update",
	} {
		expect.Equal(t, params, answer(m, phone, method, rand.Text(), params), "LOCAL_ONLY")
	}
	expect.Equal(t, "no key", answer(m, phone, "session.create", "", "{}"), "IDEMPOTENCY_KEY_REQUIRED")
	expect.Equal(t, "a revoked key", answer(m, revoked, "session.list", "", "{}"), "NOT_PAIRED")
	phone.Pass = harness.StrangerPass
	expect.Equal(t, "another account", answer(m, phone, "session.list", "", "{}"), "OTHER_ACCOUNT")
}

func aTunnelLeadsToARelayHere(t *testing.T, m *harness.Mesh) {
	tunnel := tap.Start("")
	defer tunnel.Close()
	pairing := harness.Decode(t, m.MustCLI("pair", "--json", "--via", tunnel.URL, "--listen=127.0.0.1:0"))
	behind := fmt.Sprint("http://", pairing["hostedAddress"])
	expect.Contains(t, "the advice", m.CLI("pair", "--via", tunnel.URL).Stderr, "tailscale serve --bg "+behind)
	tunnel.LeadTo(behind)
	laptop := m.NewLaptop()
	laptop.Pair(pairing["link"].(string))
	m.Restart()
	expect.Contains(t, "after a restart", laptop.Remote("status"), "Remote access is up, through "+tunnel.URL)
	expect.Contains(t, "with another URL", m.CLI("pair", "--via", behind).Stderr, "has to pair again")
}
