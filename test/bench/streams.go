package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/rig"
)

const (
	streamingSessions = 20
	watchersEach      = 5
	pacedDeltas       = 400
	// stallBlocks is more than a socket's buffers hold.
	stallBlocks = 2
	wordBytes   = 6
)

// startWithStandIn starts a mesh whose Codex is the program in standin.
func startWithStandIn(ctx context.Context, world *rig.World) (_ *mesh, err error) {
	if world.Env["HOMEBASE_CODEX_BIN"], err = build(ctx, world, "standin"); err != nil {
		return nil, err
	}
	if err := writeLog(world, 2*blockBytes); err != nil {
		return nil, err
	}
	return startMesh(ctx, world)
}

// stall connects a watcher that never reads. Its socket is full from the start, which
// deltas alone would take minutes to achieve.
func (m *mesh) stall(ctx context.Context, sessionID string) error {
	s, err := m.watch(ctx, sessionID)
	for i := 0; i < stallBlocks && err == nil; i++ {
		err = s.send(ctx, object{"method": "files.readBinary", "params": object{"projectDirectory": m.Project, "path": "log"}})
	}
	return err
}

func measureStreams(ctx context.Context, world *rig.World) ([]figure, error) {
	m, err := startWithStandIn(ctx, world)
	if err != nil {
		return nil, err
	}
	const baseline = "the same with none stalled"
	flowing, flowingErr := m.delays(ctx, 0)
	stalled, stalledErr := m.delays(ctx, 1)
	if err := errors.Join(flowingErr, stalledErr); err != nil {
		return nil, err
	}
	return []figure{
		{"a delta's delay, 20 sessions × 5 watchers, 1 stalled: p99", "ms", percentile(stalled, 99), percentile(flowing, 99), baseline, atMost(50, "ms")},
		{"the same: median", "ms", median(stalled), median(flowing), baseline, target{}},
	}, nil
}

// delays returns the milliseconds that each delta took to each watcher that reads.
func (m *mesh) delays(ctx context.Context, stalledEach int) ([]float64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var sessions []conversation
	var watchers []*socket
	for range streamingSessions {
		session, err := m.converse(ctx, pb.Agent_AGENT_CODEX)
		sessions, watchers = append(sessions, session), append(watchers, session.socket)
		for i := 1; i < watchersEach && err == nil; i++ {
			if i <= stalledEach {
				err = m.stall(ctx, session.id)
				continue
			}
			var watcher *socket
			watcher, err = m.watch(ctx, session.id)
			watchers = append(watchers, watcher)
		}
		if err != nil {
			return nil, err
		}
	}
	time.Sleep(settleTime) // The sockets fill.

	seen := make([][]float64, len(watchers))
	var watching errgroup.Group
	for i, watcher := range watchers {
		watching.Go(func() (err error) { seen[i], err = watcher.delays(ctx); return err })
	}
	for _, session := range sessions {
		if err := session.submit(ctx, session.id, fmt.Sprint("pace ", pacedDeltas)); err != nil {
			return nil, err
		}
		time.Sleep(pause) // Twenty starts in one instant would be another figure.
	}
	err := watching.Wait()
	return slices.Concat(seen...), err
}

// delays follows a run whose deltas are the times when they were written.
func (s *socket) delays(ctx context.Context) (delays []float64, _ error) {
	err := s.followRun(ctx, func(c change) {
		stamps := strings.Fields(c.Append.Text)
		if whole := c.Upsert.AgentMessage; whole != nil {
			stamps = strings.Fields(whole.Text)[len(delays):]
		}
		for _, stamp := range stamps {
			written, _ := strconv.ParseInt(stamp, 10, 64) // A damaged one shows as decades.
			delays = append(delays, millisecondsSince(time.UnixMicro(written)))
		}
	})
	if err == nil && len(delays) != pacedDeltas {
		err = fmt.Errorf("a watcher saw %d deltas of %d", len(delays), pacedDeltas)
	}
	return delays, err
}

// measureFlood streams a million deltas to a client that reads and one that does not.
func measureFlood(ctx context.Context, world *rig.World) ([]figure, error) {
	m, err := startWithStandIn(ctx, world)
	if err != nil {
		return nil, err
	}
	session, err := m.converse(ctx, pb.Agent_AGENT_CODEX)
	if err == nil {
		err = m.stall(ctx, session.id)
	}
	if err != nil {
		return nil, err
	}

	// Filling the socket took more memory than the deltas might.
	time.Sleep(settleTime)
	for _, pid := range m.pids() {
		if err := forgetPeak(pid); err != nil {
			return nil, err
		}
	}

	const first, rest = 100_000, 900_000
	var peaks [2]map[string]float64
	var stored [2]float64
	for i, deltas := range []int{first, rest} {
		if err := session.flood(ctx, deltas); err != nil {
			return nil, err
		}
		var peaksErr, sizeErr error
		peaks[i], peaksErr = m.peakMemory()
		stored[i], sizeErr = folderMebibytes(world.Dir().Data(""))
		if err := errors.Join(peaksErr, sizeErr); err != nil {
			return nil, err
		}
	}
	// A message is stored for the timeline, again for search, and as an index.
	disk := figure{"disk taken by the last 900,000 deltas", "MiB", stored[1] - stored[0], float64(rest*wordBytes) / (1 << 20), "their text", times(4)}
	return append(growth(peaks, "100,000", "a million deltas", "agentbridge", "outbox", "gateway"), disk), nil
}

func (c conversation) flood(ctx context.Context, deltas int) error {
	if err := c.submit(ctx, c.id, fmt.Sprint("flood ", deltas)); err != nil {
		return err
	}
	bytes := 0
	err := c.followRun(ctx, func(seen change) {
		if message := seen.Upsert.AgentMessage; message != nil && seen.Upsert.State == "ROW_STATE_COMPLETED" {
			bytes += len(message.Text)
		}
	})
	if err == nil && bytes != deltas*wordBytes {
		return fmt.Errorf("%d deltas came to %d bytes", deltas, bytes)
	}
	return err
}

func folderMebibytes(folder string) (size float64, err error) {
	err = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += float64(info.Size()) / (1 << 20)
		}
		return err
	})
	return size, err
}
