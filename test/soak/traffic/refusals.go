package traffic

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/test/soak/record"
)

// ruleBreaker returns a round that breaks each rule by each route, in a session that
// must therefore stay empty.
func (u *user) ruleBreaker(ctx context.Context) (round func()) {
	v := u.open(ctx, pb.Agent_AGENT_CLAUDE, false)
	return func() {
		if v == nil {
			return
		}
		for want, request := range map[string]*pb.SubmitRequest{
			"EMPTY_MESSAGE":        {AppSessionId: v.ID, Text: " \n"},
			"INVALID_SEND_MODE":    {AppSessionId: v.ID, Text: "x", SendMode: 9},
			"CAPABILITY_MISSING":   {AppSessionId: v.ID, Text: "x", SpeedMode: pb.SpeedMode_SPEED_MODE_FAST},
			"INVALID_PARAMETERS":   {AppSessionId: v.ID, Text: "x", SpeedMode: 9},
			"ATTACHMENT_NOT_FOUND": {AppSessionId: v.ID, Text: "x", AttachmentIds: []string{uuid.NewString()}},
			"SESSION_NOT_FOUND":    {AppSessionId: uuid.NewString(), Text: "x"},
		} {
			request.OperationId = uuid.NewString()
			for route, c := range u.routes {
				u.try(ctx, record.Call{Purpose: record.BreakRule, What: "outbox.submit", Route: route, Want: want}, func(ctx context.Context) error {
					_, err := c.Submit(ctx, request)
					return err
				})
			}
			u.pace(ctx, 300*time.Millisecond)
		}
	}
}

// intrude knocks at each door of our own mesh without the right to enter, once with
// a device that had that right a moment ago.
func (t *Traffic) intrude(ctx context.Context, known remote.Computer) {
	knock := func(what, route string, want fault.Kind, enter func(context.Context) error) {
		t.try(ctx, record.Call{Purpose: record.Intrude, What: what, Route: route, Want: string(want.New("").Reason)}, func(ctx context.Context) error {
			err := enter(ctx)
			if fault.Is(err, want) {
				return want.New("%v", err) // The relay and the computer each have their words for it.
			}
			return err
		})
	}
	for what, dial := range map[string]websocket.DialOptions{"no token": {}, "a wrong token": {Subprotocols: []string{"wrong"}}} {
		knock(what, record.WebSocket, fault.Unauthorized, asks(api.NewClients(browser{t.site, dial})))
	}
	token := []string{t.site.Token}
	for what, dial := range map[string]websocket.DialOptions{
		"another origin": {Subprotocols: token, HTTPHeader: http.Header{"Origin": {"https://page.example"}}},
		"another host":   {Subprotocols: token, Host: "rebound.example"},
	} {
		knock(what, record.WebSocket, fault.Forbidden, asks(api.NewClients(browser{t.site, dial})))
	}
	knock("another user", record.Socket, fault.Forbidden, t.openFolders)
	knock("a local method", record.Device, fault.UnknownMethod, func(ctx context.Context) error {
		_, err := t.routes[record.Device].InviteDevice(ctx, new(pb.InviteDeviceRequest))
		return err
	})
	stranger := known
	stranger.Key = newKey()
	knock("a stranger's key", record.Device, fault.Unauthorized, dials(stranger))

	guest, invitation, paired := t.pair(ctx)
	if !paired {
		return
	}
	t.try(ctx, record.Call{Purpose: record.Use, What: "a new device's call", Route: record.Device}, dials(guest))
	knock("a spent link", record.Device, fault.Unauthorized, func(ctx context.Context) error {
		_, err := remote.Pair(ctx, invitation, newKey(), "confidential")
		return err
	})
	revoked := t.insist(ctx, call{what: "device.revoke", routes: local, do: func(ctx context.Context, c api.Clients) error {
		_, err := c.RevokeDevice(ctx, &pb.RevokeDeviceRequest{DeviceId: guest.DeviceID})
		return err
	}})
	if revoked {
		knock("a revoked device", record.Device, fault.Unauthorized, dials(guest))
	}
	t.pace(ctx, time.Second)
}

var local = []string{record.WebSocket, record.Socket}

// try records the first answer that a call gets.
func (t *Traffic) try(ctx context.Context, c record.Call, do func(context.Context) error) {
	t.persist(ctx, fmt.Sprint(c), func(ctx context.Context, _ int) bool {
		err := do(ctx)
		if t.undecided(err) {
			return false
		}
		c.Got = reason(err)
		t.tally(c)
		return true
	})
}

// pace slows a client that would otherwise take the processor.
func (t *Traffic) pace(ctx context.Context, duration time.Duration) {
	if !t.finishing.Load() {
		_ = wait.Sleep(ctx, duration)
	}
}

func (t *Traffic) pair(ctx context.Context) (computer remote.Computer, invitation devicelink.Invitation, paired bool) {
	invited := t.insist(ctx, call{what: "device.invite", routes: local, do: func(ctx context.Context, c api.Clients) error {
		made, err := c.InviteDevice(ctx, new(pb.InviteDeviceRequest))
		if err == nil {
			invitation, err = devicelink.ParseLink(made.GetLink())
		}
		return err
	}})
	if !invited {
		return computer, invitation, false
	}
	t.mu.Lock()
	t.secrets = append(t.secrets, invitation.Secret)
	t.mu.Unlock()
	key := newKey()
	paired = t.insist(ctx, call{what: "device.pair", routes: []string{record.Device}, do: func(ctx context.Context, _ api.Clients) (err error) {
		computer, err = remote.Pair(ctx, invitation, key, "confidential")
		return err
	}})
	return computer, invitation, paired
}

// openFolders stands in for another user, whom only the folders' modes keep out.
func (t *Traffic) openFolders(context.Context) error {
	for _, folder := range t.site.Dir().Private() {
		if info, err := os.Stat(folder); err != nil || info.Mode().Perm()&0o077 != 0 {
			return err
		}
	}
	return fault.Forbidden.New("Only the owner may enter.")
}

func asks(c api.Clients) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := c.GetLink(ctx, new(pb.GetLinkRequest))
		return err
	}
}

func dials(computer remote.Computer) func(context.Context) error {
	return func(ctx context.Context) error {
		conn := computer.Connect()
		defer conn.Close()
		return asks(api.NewClients(conn))(ctx)
	}
}

func newKey() sealed.Key {
	key, err := sealed.NewKey()
	if err != nil {
		panic(err)
	}
	return key
}
