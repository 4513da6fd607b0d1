package link

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"unicode"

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
