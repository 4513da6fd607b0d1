package main

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/rig"
)

// idleTime holds three health probes, and one heartbeat of a relay.
const idleTime = 15 * time.Second

// measureIdle watches a mesh and the bare servers during the same seconds.
func measureIdle(ctx context.Context, world *rig.World) (figures []figure, err error) {
	bare, err := build(ctx, world, "bare")
	if err != nil {
		return nil, err
	}
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	// An idle mesh has been used, so what loads on first use counts.
	if _, err := m.newSession(ctx, pb.Agent_AGENT_CODEX); err != nil {
		return nil, err
	}
	servers := bareMesh(ctx, world, bare)
	err = whileReady(servers, func(io.Reader) error {
		var floor []int
		for _, server := range servers {
			floor = append(floor, server.Process.Pid)
		}
		figures, err = m.compareIdle(ctx, floor)
		return err
	})
	return figures, err
}

func (m *mesh) compareIdle(ctx context.Context, floor []int) ([]figure, error) {
	alone, aloneErr := settledMemory(m.pids())
	bare, bareErr := settledMemory(floor)
	relay, relayErr := startDistantRelay(ctx, m.World)
	if err := errors.Join(aloneErr, bareErr, relayErr); err != nil {
		return nil, err
	}
	defer relay.Close()
	device, err := pairDevice(ctx, m.World, relay)
	if err != nil {
		return nil, err
	}
	defer device.Close()
	if _, err := device.Exchange(ctx, "session.list", "", []byte("{}")); err != nil {
		return nil, err
	}
	linked, linkedErr := settledMemory(m.pids())

	var ours, base activity
	var watching errgroup.Group
	watching.Go(func() (err error) { ours, err = activityPerMinute(m.pids(), idleTime); return err })
	watching.Go(func() (err error) { base, err = activityPerMinute(floor, idleTime); return err })
	err = errors.Join(linkedErr, watching.Wait())
	const probed = "the same, each probed every 5 s"
	return []figure{
		{"idle memory (PSS)", "MiB", alone, bare, bareBaseline, atMost(90, "MiB")},
		{"the same with a relay and a device", "MiB", linked, bare, bareBaseline, atMost(90, "MiB")},
		{"idle wake-ups", "a minute", ours.wakeUps, base.wakeUps, probed, times(2)},
		{"idle CPU", "ms a minute", ours.milliseconds, base.milliseconds, probed, target{}},
	}, err
}

// startDistantRelay runs a copy of the binary, or the mesh would be charged for only
// a part of the pages that they share.
func startDistantRelay(ctx context.Context, world *rig.World) (*rig.Relay, error) {
	server := *world
	server.Binary = filepath.Join(world.Root, "homebase")
	if err := world.Command(ctx, "cp", world.Binary, server.Binary).Run(); err != nil {
		return nil, err
	}
	return server.StartRelay(ctx)
}
