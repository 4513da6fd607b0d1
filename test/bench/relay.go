package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/coder/websocket"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/rig"
)

const (
	smallCallRounds = 3001
	relayedBytes    = 128 << 20
	relayedRounds   = 9
)

// A caller returns a whole JSON-RPC response, undecoded.
type caller func(method, params string) ([]byte, error)

// measureRelay compares a paired device with a client on the gateway's WebSocket.
func measureRelay(ctx context.Context) (_ []figure, err error) {
	world, err := newWorld(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, world.Close()) }()
	status, err := world.Up(ctx)
	if err != nil {
		return nil, err
	}
	relay, err := world.StartRelay(ctx)
	if err != nil {
		return nil, err
	}
	defer relay.Close()
	device, err := pairDevice(ctx, world, relay)
	if err != nil {
		return nil, err
	}
	defer device.Close()
	token, err := world.Dir().Token()
	if err != nil {
		return nil, err
	}
	socket, _, err := websocket.Dial(ctx, status.GetUrl()+"/rpc", &websocket.DialOptions{Subprotocols: []string{token}}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return nil, err
	}
	defer socket.CloseNow()
	if err := errors.Join(world.Homebase(ctx, "project").Run(), writeLog(world, "download", relayedBytes)); err != nil {
		return nil, err
	}
	relayed := func(method, params string) ([]byte, error) { return device.Exchange(ctx, method, "", []byte(params)) }
	return compareCallers(world.Project, relayed, callerOn(ctx, socket))
}

// pairDevice goes around the relay's tap, which would be one more hop.
func pairDevice(ctx context.Context, world *rig.World, relay *rig.Relay) (*remote.Conn, error) {
	token, err := relay.AddAccount(ctx, "bench")
	if err == nil {
		err = world.Link(ctx, relay.Direct, token)
	}
	if err != nil {
		return nil, err
	}
	link, inviteErr := world.Invite(ctx)
	invitation, parseErr := devicelink.ParseLink(link)
	key, keyErr := sealed.NewKey()
	if err := errors.Join(inviteErr, parseErr, keyErr); err != nil {
		return nil, err
	}
	computer, err := remote.Pair(ctx, invitation, key, "Bench")
	return computer.Connect(), err
}

// callerOn reuses one buffer, so that the baseline is as quick as a client can be.
func callerOn(ctx context.Context, socket *websocket.Conn) caller {
	socket.SetReadLimit(-1)
	var response bytes.Buffer
	return func(method, params string) ([]byte, error) {
		if err := socket.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)); err != nil {
			return nil, err
		}
		_, reader, err := socket.Reader(ctx)
		if response.Reset(); err == nil {
			_, err = io.Copy(&response, reader)
		}
		return response.Bytes(), err
	}
}

func compareCallers(project string, relayed, direct caller) ([]figure, error) {
	small := func(call caller) func() error {
		return func() error {
			response, err := call("session.list", "{}")
			if err == nil && !bytes.Contains(response, []byte(`"sessions"`)) {
				return fmt.Errorf("session.list gave %s", response)
			}
			return err
		}
	}
	download := func(call caller) func() error {
		return func() error {
			for offset := 0; offset < relayedBytes; offset += blockBytes {
				response, err := call("files.readBinary", fmt.Sprintf(`{"projectDirectory":%q,"path":"download","offset":%d}`, project, offset))
				if err != nil || len(response) < blockBytes {
					return errors.Join(err, fmt.Errorf("a block came as %.200s", response))
				}
			}
			return nil
		}
	}
	const baseline, mebibytes = "the same on the gateway's WebSocket", relayedBytes >> 20
	call, directCall, callErr := compare(smallCallRounds, small(relayed), small(direct))
	took, directTook, downloadErr := compare(relayedRounds, download(relayed), download(direct))
	return []figure{
		{"a small call through a relay", "ms", call, directCall, baseline, "4×"},
		{"a download through a relay", "MiB/s", mebibytes / took * 1000, mebibytes / directTook * 1000, baseline, "0.4× or more"},
	}, errors.Join(callErr, downloadErr)
}
