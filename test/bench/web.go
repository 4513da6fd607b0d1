package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/homebase/homebase/test/rig"
)

const (
	openingRounds = 21
	// smallestPeerKiB is the gzipped JS of OpenCode 1.19.5's first page.
	smallestPeerKiB = 798
)

// measureWeb opens a long session and a short one in Chromium.
func measureWeb(ctx context.Context, world *rig.World) ([]figure, error) {
	chromium, _ := exec.LookPath("chromium")
	if chromium == "" {
		log.Print("The group web needs chromium on PATH, and is left out.")
		return nil, nil
	}
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	b := &importBench{mesh: m}
	_, long, longErr := b.prepare(ctx, chat(100_000))
	_, short, shortErr := b.prepare(ctx, chat(pageRows))
	link, linkErr := world.Command(ctx, world.Binary, "open", "--no-open", "--json").Output()
	if err := errors.Join(longErr, shortErr, linkErr); err != nil {
		return nil, err
	}

	var measured struct {
		Long, Short []float64
		ScriptBytes float64
	}
	err = browse(ctx, world, &measured, object{
		"chromium": chromium, "link": json.RawMessage(link), "rounds": openingRounds,
		"long": object{"id": long.sessionID, "lastQuestion": "099998"}, "short": object{"id": short.sessionID, "lastQuestion": "000098"},
	})
	if err != nil {
		return nil, err
	}
	return []figure{
		{"page load of 100,000 rows", "ms", median(measured.Long), median(measured.Short), "the same of 100 rows", times(1.5)},
		{"a session's gzipped JS", "KiB", measured.ScriptBytes / 1024, smallestPeerKiB, "OpenCode 1.19.5, not from this run", atMost(200, "KiB")},
	}, nil
}

// browse runs the browser's script, which reads its task and prints its result as JSON.
func browse(ctx context.Context, world *rig.World, result any, task object) error {
	node, nodeErr := exec.LookPath("node")
	input, inputErr := json.Marshal(task)
	if err := errors.Join(nodeErr, inputErr); err != nil {
		return err
	}
	script := world.Command(ctx, node, filepath.Join(rig.Repository(), "web", "e2e", "speed.mjs"))
	script.Stdin, script.Stderr = bytes.NewReader(input), os.Stderr
	printed, err := script.Output()
	if err != nil {
		return fmt.Errorf("driving the browser: %w", err)
	}
	return json.Unmarshal(printed, result)
}
