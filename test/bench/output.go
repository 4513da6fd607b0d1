package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/rig"
)

const (
	readRounds   = 2000
	searchRounds = 5
	rangeBytes   = 256 << 10
)

// A storedLog is a log that a command has printed, as Homebase holds it.
type storedLog struct {
	pb.OutputServiceClient
	sessionID string
	output    *pb.CommandOutput
}

// measureOutput reads and searches 1 GiB that a real command printed, and
// compares the services' peak memory with that after 50 MiB.
func measureOutput(ctx context.Context) (figures []figure, err error) {
	world, err := newWorld(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, world.Close()) }()
	status, err := world.Up(ctx)
	if err != nil {
		return nil, err
	}
	mesh := rpc.NewMesh(world.Dir())
	defer mesh.Close()

	var peaks [2]map[string]float64
	for i, size := range []int{50 << 20, 1 << 30} {
		log, err := printLog(ctx, world, mesh, size)
		if err != nil {
			return nil, err
		}
		if figures, err = log.measure(ctx, world); err != nil {
			return nil, err
		}
		if peaks[i], err = peakMemory(status); err != nil {
			return nil, err
		}
	}
	return append(figures, growth(peaks, "50 MiB", "outbox", "agentbridge", "artifacts")...), nil
}

func peakMemory(status *pb.GetStatusResponse) (peaks map[string]float64, err error) {
	peaks = map[string]float64{}
	for _, service := range status.GetServices() {
		if peaks[service.GetName()], err = readMemory(int(service.GetPid()), "status", "VmHWM"); err != nil {
			return nil, err
		}
	}
	return peaks, nil
}

// growth compares services' peaks after 1 GiB with those after less.
func growth(peaks [2]map[string]float64, less string, services ...string) (figures []figure) {
	for _, name := range services {
		figures = append(figures, figure{name + " peak RSS after 1 GiB", "MiB", peaks[1][name], peaks[0][name], "the same after " + less, "flat"})
	}
	return figures
}

func printLog(ctx context.Context, world *rig.World, mesh *rpc.Mesh, size int) (*storedLog, error) {
	if err := writeLog(world, "log", size); err != nil {
		return nil, err
	}
	// Only a failing command of Claude's comes through whole at this size.
	sessionID, err := runTurn(ctx, world, "claude", "cat log; exit 1")
	if err != nil {
		return nil, err
	}
	changes, err := pb.NewTimelineServiceClient(mesh).WatchRows(ctx, &pb.WatchRowsRequest{AppSessionId: sessionID})
	for err == nil {
		var change *pb.WatchRowsResponse
		change, err = changes.Recv()
		if output := change.GetUpsert().GetCommand().GetCommandOutput(); output.GetArtifact().GetSourceIncomplete() {
			return nil, fmt.Errorf("the log was not stored whole: %v", output)
		} else if output.GetArtifact().GetComplete() {
			return &storedLog{pb.NewOutputServiceClient(mesh), sessionID, output}, nil
		}
	}
	return nil, err
}

func (l *storedLog) measure(ctx context.Context, world *rig.World) ([]figure, error) {
	read := figure{name: "256 KiB read within 1 GiB", unit: "ms", baselineName: "a bare gRPC reply of that size", target: "4×"}
	err := withBareReplies(ctx, world, func(reply func(size int32) error) (err error) {
		read.value, read.baseline, err = compare(readRounds, func() error { return l.readAnywhere(ctx) }, func() error { return reply(rangeBytes) })
		return err
	})
	if err != nil {
		return nil, err
	}

	figures := []figure{read}
	// The last has only bytes that are on every line of the log.
	for _, query := range []string{"FAIL", "connection refused", "internal/package7:"} {
		ours, base, err := compare(searchRounds,
			func() error { return l.find(ctx, query) },
			func() error { _, err := world.Command(ctx, "grep", "-F", query, "log").Output(); return err })
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{fmt.Sprintf("search of 1 GiB for %q", query), "ms", ours, base, "grep -F", "1.5×"})
	}
	return figures, nil
}

func (l *storedLog) readAnywhere(ctx context.Context) error {
	offset := rand.Int64N(l.output.GetArtifact().GetByteLength() - rangeBytes)
	read, err := l.ReadOutput(ctx, &pb.ReadOutputRequest{AppSessionId: l.sessionID, CommandOutput: l.output, Offset: offset, Length: rangeBytes})
	if err == nil && len(read.GetData()) != rangeBytes {
		return fmt.Errorf("read %d bytes", len(read.GetData()))
	}
	return err
}

func (l *storedLog) find(ctx context.Context, query string) error {
	request := &pb.SearchOutputRequest{AppSessionId: l.sessionID, CommandOutput: l.output, Query: query}
	for {
		page, err := l.SearchOutput(ctx, request)
		if err != nil || len(page.GetMatches()) == 1 && page.GetMatches()[0].GetText() == lastLine {
			return err
		}
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return fmt.Errorf("%q was not found", query)
		}
	}
}
