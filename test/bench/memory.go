package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/rig"
)

const (
	transferBytes = 256 << 20
	chunkBytes    = 1 << 20
)

// measureReturn reads the mesh's memory soon after each of some large transfers.
func measureReturn(ctx context.Context, world *rig.World) (figures []figure, _ error) {
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	relay, err := startDistantRelay(ctx, world)
	if err != nil {
		return nil, err
	}
	defer relay.Close()
	device, err := pairDevice(ctx, world, relay)
	if err != nil {
		return nil, err
	}
	defer device.Close()
	sessionID, sessionErr := m.newSession(ctx, pb.Agent_AGENT_CODEX)
	logErr := writeLog(world, transferBytes)
	idle, idleErr := settledMemory(m.pids())
	if err := errors.Join(sessionErr, logErr, idleErr); err != nil {
		return nil, err
	}

	for _, transfer := range []struct {
		name string
		run  func() error
	}{
		{"a download", inBlocks(transferBytes, m.blockOverJSON(ctx))},
		{"then an upload", func() error { return m.upload(ctx, sessionID) }},
		{"then a command's output", func() error { return m.printAndSearch(ctx) }},
		{"then a download through a relay", callerThrough(ctx, device).download(world.Project, transferBytes)},
	} {
		if err := transfer.run(); err != nil {
			return nil, fmt.Errorf("%s: %w", transfer.name, err)
		}
		after, err := settledMemory(m.pids())
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{"memory after 256 MiB: " + transfer.name, "MiB", after, idle, "the idle mesh before", atMost(90, "MiB").and(flat)})
	}
	return figures, nil
}

// upload goes through the gateway, as the page's do.
func (m *mesh) upload(ctx context.Context, sessionID string) error {
	s, err := m.dial(ctx)
	if err != nil {
		return err
	}
	call := func(method string, params object) error {
		if err := s.sendKeyed(ctx, method, params); err != nil {
			return err
		}
		_, err := s.next(ctx)
		return err
	}
	id, content := uuid.NewString(), make([]byte, transferBytes)
	err = call("attachment.begin", object{
		"appSessionId": sessionID, "attachmentId": id, "name": "zeros", "byteCount": len(content), "sha256": fmt.Sprintf("%x", sha256.Sum256(content)),
	})
	for offset := 0; offset < len(content) && err == nil; offset += chunkBytes {
		err = call("attachment.upload", object{"appSessionId": sessionID, "attachmentId": id, "offset": offset, "dataBase64": content[offset:][:chunkBytes]})
	}
	return err
}

func (m *mesh) printAndSearch(ctx context.Context) error {
	log, err := m.printLog(ctx, transferBytes)
	if err != nil {
		return err
	}
	return log.find(ctx, "FAIL")
}
