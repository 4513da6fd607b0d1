package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/homebase/homebase/test/rig"
)

const startRounds = 15

func measureStart(ctx context.Context, world *rig.World) ([]figure, error) {
	bare, err := build(ctx, world, "bare")
	if err != nil {
		return nil, err
	}
	start := figure{name: "up, to all healthy and the page served", unit: "ms", baselineName: bareBaseline, target: atMost(150, "ms").and(times(6))}
	start.value, start.baseline, err = alternate(startRounds, func() (float64, error) {
		up := world.Homebase(ctx, "up", "--no-open", "--json", "--listen=127.0.0.1:0")
		return startTime([]*exec.Cmd{up}, func(status io.Reader) error { return loadPage(ctx, status) })
	}, func() (float64, error) {
		return startTime(bareMesh(ctx, world, bare), func(io.Reader) error { return nil })
	})
	if err != nil {
		return nil, err
	}

	initialising := figure{name: "initialisation of one process", unit: "ms", baselineName: "that of one bare server"}
	initialising.value, initialising.baseline, err = alternate(startRounds,
		func() (float64, error) { return initTime(world.Homebase(ctx, "help")) },
		func() (float64, error) { return initTime(bareMesh(ctx, world, bare)[0]) })
	return []figure{start, initialising}, err
}

func startTime(programs []*exec.Cmd, use func(printed io.Reader) error) (milliseconds float64, err error) {
	start := time.Now()
	err = whileReady(programs, func(printed io.Reader) error {
		defer func() { milliseconds = millisecondsSince(start) }()
		return use(printed)
	})
	return milliseconds, err
}

// loadPage gets the web client's page from the mesh that has printed a status.
func loadPage(ctx context.Context, printed io.Reader) error {
	var status struct{ URL string }
	if err := json.NewDecoder(printed).Decode(&status); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, status.URL, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "text/html")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil && !bytes.Contains(page, []byte("<script")) {
		return fmt.Errorf("the page came as %s: %.200s", response.Status, page)
	}
	return err
}

// initTime adds up what the Go runtime says of each package's initialisation.
func initTime(program *exec.Cmd) (milliseconds float64, _ error) {
	var trace strings.Builder
	program.Env, program.Stderr = append(program.Env, "GODEBUG=inittrace=1"), &trace
	if err := whileReady([]*exec.Cmd{program}, func(io.Reader) error { return nil }); err != nil {
		return 0, err
	}
	for line := range strings.Lines(trace.String()) {
		var clock float64
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock", new(string), new(float64), &clock); err == nil {
			milliseconds += clock
		}
	}
	if milliseconds == 0 {
		return 0, errors.New("the runtime traced no initialisation")
	}
	return milliseconds, nil
}
