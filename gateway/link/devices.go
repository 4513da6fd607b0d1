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

// converse serves a channel whose first request proves a paired key, or pairs it.
func (c *connection) converse(ctx context.Context, ch *channel, account string) error {
	first, err := ch.peek(ctx)
	if err != nil {
		return err
	}
	var device string
	if first.Method == devicelink.MethodPair {
		var paired devicelink.Paired
		if paired, err = c.pair(ctx, ch.session.Peer, account, first.params); err == nil {
			device, err = paired.DeviceID, ch.answerFirst(ctx, func(id json.RawMessage) []byte { return jsonrpc.Success(id, paired) })
		}
	} else {
		device, err = c.keeper.store.deviceWithKey(ctx, ch.session.Peer)
	}
	if err != nil {
		// Sealed, so that the device knows that this is not merely the relay's word.
		_ = ch.answerFirst(ctx, func(id json.RawMessage) []byte { return jsonrpc.Failure(id, err) })
		return fault.From(err)
	}
	ch.deviceID.Store(device)
	c.keeper.see(device)
	c.keeper.server.Converse(admission.WithCaller(ctx, admission.Caller{Device: device, Account: account}), ch)
	return nil
}

func (c *connection) pair(ctx context.Context, key []byte, account string, params []byte) (paired devicelink.Paired, err error) {
	var request devicelink.Pairing
	if err := json.Unmarshal(params, &request); err != nil {
		return paired, fault.Invalid.New("%s takes a secret and a name.", devicelink.MethodPair)
	}
	if err := c.keeper.matchAccount(account); err != nil {
		return paired, err
	}
	request.Name = tidy(request.Name)
	crashpoint.Before(crashpoint.Pair)
	paired, isNew, err := c.keeper.store.pair(ctx, key, request)
	crashpoint.After(crashpoint.Pair)
	if err != nil {
		return paired, err
	}
	if isNew {
		slog.Info("device paired", "device", paired.DeviceID)
		go announce(context.WithoutCancel(ctx), request.Name)
	}
	c.dropUnpaired(ctx)
	c.keeper.change(func() {})
	paired.ComputerName = computerName()
	return paired, c.sendRoster(ctx)
}

// tidy makes a name fit for one line anywhere.
func tidy(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return cmp.Or(fmt.Sprintf("%.*s", maxNameLength, strings.Join(words, " ")), "Unnamed device")
}

func (k *Keeper) invite(ctx context.Context, request *pb.InviteDeviceRequest) (*pb.InviteDeviceResponse, error) {
	k.changing.Lock()
	defer k.changing.Unlock()
	current, err := k.awaitUp(ctx)
	if err != nil {
		return nil, err
	}
	own, _, _ := k.state()
	crashpoint.Before(crashpoint.Invite)
	invitation, err := k.store.invite(ctx, own, request)
	crashpoint.After(crashpoint.Invite)
	if err != nil {
		return nil, err
	}
	return invitation, current.sendRoster(ctx)
}

// revoke does not wait for the relay, which has no say in it.
func (k *Keeper) revoke(ctx context.Context, device string) error {
	crashpoint.Before(crashpoint.Revoke)
	if err := k.store.revoke(ctx, device); err != nil {
		return err
	}
	crashpoint.After(crashpoint.Revoke)
	if _, current, _ := k.state(); current != nil {
		current.dropUnpaired(ctx)
		go func() { _ = current.sendRoster(ctx) }()
	}
	k.change(func() {})
	return k.store.revokeInBackups(ctx)
}

// see notes that a device has come or gone.
func (k *Keeper) see(device string) {
	if device != "" {
		_ = k.store.see(context.Background(), device) // A full disk must not keep a device out.
		k.change(func() {})
	}
}

func (k *Keeper) devices(ctx context.Context) ([]*pb.Device, error) {
	var channels []*channel
	if _, current, _ := k.state(); current != nil {
		channels = current.all()
	}
	devices, err := k.store.devices(ctx)
	for _, device := range devices {
		device.Connected = slices.ContainsFunc(channels, func(ch *channel) bool { return ch.device() == device.GetId() })
	}
	return devices, err
}
