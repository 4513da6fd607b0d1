package main

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	_ "github.com/mattn/go-sqlite3" // The driver.
	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/test/rig"
)

const (
	erasedMessages = 180_000
	// writePause is the time between the writes of the other session.
	writePause = 10 * time.Millisecond
	quietTime  = 5 * time.Second
)

// measureErase deletes a short session beside a very long one, and then the long one
// while another session writes.
func measureErase(ctx context.Context, world *rig.World) ([]figure, error) {
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	eraseShort := func() (float64, error) {
		id, _, err := m.importChat(ctx, pageRows)
		if err != nil {
			return 0, err
		}
		return timed(func() error { return m.erase(ctx, id) })()
	}
	alone, aloneErr := eraseShort()
	long, importing, importErr := m.importChat(ctx, erasedMessages)
	beside, besideErr := eraseShort()
	other, otherErr := m.newSession(ctx, pb.Agent_AGENT_CODEX)
	if err := errors.Join(aloneErr, importErr, besideErr, otherErr); err != nil {
		return nil, err
	}

	quiet, err := m.writesDuring(ctx, other, func() error { return wait.Sleep(ctx, quietTime) })
	if err != nil {
		return nil, err
	}
	start := time.Now()
	busy, err := m.writesDuring(ctx, other, func() error { return m.erase(ctx, long) })
	if err != nil {
		return nil, err
	}
	return []figure{
		{"erasing 180,000 messages", "ms", millisecondsSince(start), importing, "importing them", target{}},
		{"another session's slowest write meanwhile", "ms", slices.Max(busy), slices.Max(quiet), "the same with nothing to erase", atMost(250, "ms")},
		{"its median write meanwhile", "ms", median(busy), median(quiet), "the same with nothing to erase", target{}},
		{"erasing 100 messages beside those", "ms", beside, alone, "the same in an empty store", atMost(1000, "ms")},
	}, nil
}

func (m *mesh) importChat(ctx context.Context, messages int) (sessionID string, milliseconds float64, _ error) {
	written, err := writeTranscript(m.World, chat(messages))
	if err != nil {
		return "", 0, err
	}
	start := time.Now()
	sessionID, err = (&importBench{mesh: m}).importSession(ctx, written)
	return sessionID, millisecondsSince(start), err
}

// erase returns once outbox has confirmed that nothing is left, which only its database tells.
func (m *mesh) erase(ctx context.Context, sessionID string) error {
	if _, err := m.DeleteSession(ctx, &pb.DeleteSessionRequest{AppSessionId: sessionID}); err != nil {
		return err
	}
	db, err := sql.Open("sqlite3", "file:"+m.Dir().Data("appdata.db")+"?mode=ro&_busy_timeout=5000")
	if err != nil {
		return err
	}
	defer db.Close()
	for {
		var waiting int
		if err := db.QueryRowContext(ctx, `SELECT count(*) FROM deleted_sessions`).Scan(&waiting); err != nil || waiting == 0 {
			return err
		}
		if err := wait.Sleep(ctx, writePause); err != nil {
			return err
		}
	}
}

// writesDuring renames a session for as long as work takes, and returns each call's milliseconds.
func (m *mesh) writesDuring(ctx context.Context, sessionID string, work func() error) (samples []float64, _ error) {
	working, done := context.WithCancel(ctx)
	var group errgroup.Group
	group.Go(func() error {
		for more := true; more; more = wait.Sleep(working, writePause) == nil {
			start := time.Now()
			if _, err := m.UpdateSession(ctx, &pb.UpdateSessionRequest{AppSessionId: sessionID, Title: new(start.String())}); err != nil {
				return err
			}
			samples = append(samples, millisecondsSince(start))
		}
		return nil
	})
	err := work()
	done()
	err = errors.Join(err, group.Wait())
	return samples, err
}
