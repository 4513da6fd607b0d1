package link

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"unicode"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/gateway/admission"
	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

const maxNameLength = 80

// serveChannel serves a channel whose first request proves a paired key, or pairs it.
func (c *connection) serveChannel(ctx context.Context, ch *channel, account string) error {
	first, err := ch.next(ctx)
	if err != nil {
		return err
	}
	device, err := c.identify(ctx, ch, account, first)
	if err != nil {
		// Sealed, so that the device knows that this is not merely the relay's word.
		_ = ch.answer(ctx, first, jsonrpc.Failure(first.id(), err))
		return fault.From(err)
	}
	ch.deviceID.Store(device)
	c.manager.markSeen(device)
	c.manager.server.Serve(admission.WithCaller(ctx, admission.Caller{Device: device, Account: account}), ch)
	return nil
}

func (c *connection) identify(ctx context.Context, ch *channel, account string, first request) (device string, err error) {
	if first.Method != devicelink.MethodPair {
		ch.unread = &first
		return c.manager.store.deviceWithKey(ctx, ch.session.Peer)
	}
	paired, err := c.pair(ctx, ch.session.Peer, account, first.params)
	if err != nil {
		return "", err
	}
	return paired.DeviceID, ch.answer(ctx, first, jsonrpc.Success(first.id(), paired))
}

func (c *connection) pair(ctx context.Context, key []byte, account string, params []byte) (paired devicelink.Paired, err error) {
	var request devicelink.Pairing
	if err := json.Unmarshal(params, &request); err != nil {
		return paired, fault.Invalid.New("%s takes a secret and a name.", devicelink.MethodPair)
	}
	if err := c.manager.matchAccount(account); err != nil {
		return paired, err
	}
	request.Name = cleanName(request.Name)
	crashpoint.Before(crashpoint.Pair)
	paired, isNew, err := c.manager.store.pair(ctx, key, request)
	crashpoint.After(crashpoint.Pair)
	if err != nil {
		return paired, err
	}
	if isNew {
		slog.Info("device paired", "device", paired.DeviceID)
		go notifyUser(context.WithoutCancel(ctx), request.Name)
	}
	c.dropUnpaired(ctx)
	c.manager.changes.Notify()
	paired.ComputerName = computerName()
	return paired, c.sendRoster(ctx)
}

// cleanName makes a name fit for one line anywhere.
func cleanName(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return cmp.Or(fmt.Sprintf("%.*s", maxNameLength, strings.Join(words, " ")), "Unnamed device")
}

// InviteDevice implements LinkService.
func (m *Manager) InviteDevice(ctx context.Context, request *pb.InviteDeviceRequest) (*pb.InviteDeviceResponse, error) {
	m.changing.Lock()
	defer m.changing.Unlock()
	current, err := m.awaitUp(ctx)
	if err != nil {
		return nil, err
	}
	own, _, _ := m.state()
	crashpoint.Before(crashpoint.Invite)
	invitation, err := m.store.invite(ctx, own, request)
	crashpoint.After(crashpoint.Invite)
	if err != nil {
		return nil, err
	}
	return invitation, current.sendRoster(ctx)
}

// revoke does not wait for the relay, which has no say in it.
func (m *Manager) revoke(ctx context.Context, device string) error {
	crashpoint.Before(crashpoint.Revoke)
	if err := m.store.revoke(ctx, device); err != nil {
		return err
	}
	crashpoint.After(crashpoint.Revoke)
	if _, current, _ := m.state(); current != nil {
		current.dropUnpaired(ctx)
		go func() { _ = current.sendRoster(ctx) }()
	}
	m.changes.Notify()
	return m.store.revokeInBackups(ctx)
}

// markSeen notes that a device has come or gone.
func (m *Manager) markSeen(device string) {
	if device != "" {
		_ = m.store.markSeen(context.Background(), device) // A full disk must not keep a device out.
		m.changes.Notify()
	}
}

func (m *Manager) devices(ctx context.Context) ([]*pb.Device, error) {
	var channels []*channel
	if _, current, _ := m.state(); current != nil {
		channels = current.all()
	}
	devices, err := m.store.devices(ctx)
	for _, device := range devices {
		device.Connected = slices.ContainsFunc(channels, func(ch *channel) bool { return ch.device() == device.GetId() })
	}
	return devices, err
}
