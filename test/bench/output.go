package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	pb "github.com/homebase/homebase/api/homebase/v1"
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

// measureOutput reads and searches 1 GiB that a real command printed, plain and
// coloured, and compares the services' peak memory with that after 50 MiB.
func measureOutput(ctx context.Context, world *rig.World) (figures []figure, err error) {
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	var peaks [2]map[string]float64
	for i, size := range []int{50 << 20, 1 << 30} {
		if figures, err = m.measureLogs(ctx, size); err != nil {
			return nil, err
		}
		if peaks[i], err = m.peakMemory(); err != nil {
			return nil, err
		}
	}
	return append(figures, growth(peaks, "50 MiB", "1 GiB", "outbox", "agentbridge", "artifacts")...), nil
}

func (m *mesh) measureLogs(ctx context.Context, size int) ([]figure, error) {
	plain, err := m.printLog(ctx, size)
	if err != nil {
		return nil, err
	}
	figures, err := plain.measure(ctx, m.World)
	if err != nil {
		return nil, err
	}
	coloured, err := m.printLogOf(ctx, colouredLine, size)
	if err != nil {
		return nil, err
	}
	searches, err := coloured.measureSearches(ctx, m.World, "1 GiB in colour", 3)
	return append(figures, searches...), err
}

func (m *mesh) printLog(ctx context.Context, size int) (*storedLog, error) {
	return m.printLogOf(ctx, plainLine, size)
}

func (m *mesh) printLogOf(ctx context.Context, format string, size int) (*storedLog, error) {
	if err := writeLogOf(m.World, format, size); err != nil {
		return nil, err
	}
	// Only a failing command of Claude's comes through whole at this size.
	sessionID, err := runTurn(ctx, m.World, "claude", "cat log; exit 1")
	if err != nil {
		return nil, err
	}
	changes, err := m.WatchRows(ctx, &pb.WatchRowsRequest{AppSessionId: sessionID})
	for err == nil {
		var change *pb.WatchRowsResponse
		change, err = changes.Recv()
		if output := change.GetUpsert().GetCommand().GetCommandOutput(); output.GetArtifact().GetSourceIncomplete() {
			return nil, fmt.Errorf("the log was not stored whole: %v", output)
		} else if output.GetArtifact().GetComplete() {
			return &storedLog{m, sessionID, output}, nil
		}
	}
	return nil, err
}

func (l *storedLog) measure(ctx context.Context, world *rig.World) ([]figure, error) {
	read := figure{name: "256 KiB read within 1 GiB", unit: "ms", baselineName: "a bare gRPC reply of that size", target: times(4)}
	err := withBareReplies(ctx, world, func(reply func(size int32) error) (err error) {
		read.value, read.baseline, err = compare(readRounds, func() error { return l.readAnywhere(ctx) }, func() error { return reply(rangeBytes) })
		return err
	})
	if err != nil {
		return nil, err
	}
	searches, err := l.measureSearches(ctx, world, "1 GiB", 1.5)
	return append([]figure{read}, searches...), err
}

func (l *storedLog) measureSearches(ctx context.Context, world *rig.World, name string, target float64) (figures []figure, _ error) {
	// The last has only bytes that are on every line of the log.
	for _, query := range []string{"FAIL", "connection refused", "internal/package7:"} {
		ours, base, err := compare(searchRounds,
			func() error { return l.find(ctx, query) },
			func() error { _, err := world.Command(ctx, "grep", "-F", query, "log").Output(); return err })
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{fmt.Sprintf("search of %s for %q", name, query), "ms", ours, base, "grep -F", times(target)})
	}
	return figures, nil
}

func (l *storedLog) readAnywhere(ctx context.Context) error {
	length := max(l.output.GetArtifact().GetByteLength(), l.output.GetProtocolOutput().GetByteLength())
	offset := rand.Int64N(length - rangeBytes)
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
		request.PageToken = page.GetNextPageToken()
		if request.GetPageToken() == "" {
			return fmt.Errorf("%q was not found", query)
		}
	}
}
