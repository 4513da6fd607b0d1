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
func measureRelay(ctx context.Context, world *rig.World) ([]figure, error) {
	m, err := startMesh(ctx, world)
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
	direct, err := m.dial(ctx)
	if err != nil {
		return nil, err
	}
	if err := writeLog(world, relayedBytes); err != nil {
		return nil, err
	}
	return compareCallers(world.Project, callerThrough(ctx, device), callerOn(ctx, direct.Conn))
}

func callerThrough(ctx context.Context, device *remote.Conn) caller {
	return func(method, params string) ([]byte, error) { return device.Exchange(ctx, method, "", []byte(params)) }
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

func (call caller) download(project string, size int) func() error {
	return inBlocks(size, func(offset int) error {
		response, err := call("files.readBinary", fmt.Sprintf(`{"projectDirectory":%q,"path":"log","offset":%d}`, project, offset))
		if err == nil && len(response) < blockBytes {
			return fmt.Errorf("a block came as %.200s", response)
		}
		return err
	})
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
	const baseline, mebibytes = "the same on the gateway's WebSocket", relayedBytes >> 20
	call, directCall, callErr := compare(smallCallRounds, small(relayed), small(direct))
	took, directTook, downloadErr := compare(relayedRounds, relayed.download(project, relayedBytes), direct.download(project, relayedBytes))
	return []figure{
		{"a small call through a relay", "ms", call, directCall, baseline, times(4)},
		{"a download through a relay", "MiB/s", mebibytes / took * 1000, mebibytes / directTook * 1000, baseline, atLeastTimes(0.4)},
	}, errors.Join(callErr, downloadErr)
}
