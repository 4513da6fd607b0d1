package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/site"
	"github.com/homebase/homebase/test/soak/verdict"
)

// plant has a bug strike whenever a process is at a crash point.
func plant(t *testing.T, s *site.Site, point string, bug func() error) {
	trap, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(s.Env[crashpoint.Variable], point))
	expect.NoError(t, err)
	var striking sync.WaitGroup
	striking.Go(func() {
		for held, err := trap.Accept(); err == nil; held, err = trap.Accept() {
			if err := errors.Join(bug(), held.Close()); err != nil {
				t.Error(point, err)
			}
		}
	})
	t.Cleanup(func() {
		_ = trap.Close()
		striking.Wait()
	})
}

// TestPlantedBugsAreCaught harms a real mesh, and so tests the traffic's eyes as well.
func TestPlantedBugsAreCaught(t *testing.T) {
	t.Parallel()
	s := startSite(t)
	db, err := sqlite.Open(t.Context(), s.Dir().Data("appdata.db"), os.DirFS(filepath.Join(rig.Repository(), "services/outbox/store")))
	expect.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	run := func(statement string) func() error {
		return func() error { return db.Write(t.Context(), func(tx *sqlite.Tx) error { return tx.Exec(statement) }) }
	}

	// A message that waits behind another is forgotten.
	plant(t, s, crashpoint.Dispatch.Before(), run(`DELETE FROM messages WHERE session_id IN (SELECT session_id FROM runs) AND undelivered`))
	// An output's first byte is overwritten.
	plant(t, s, crashpoint.FinishOutput.Before(), func() error {
		outputs, _ := filepath.Glob(s.Dir().Data("outputs/*.output"))
		for _, path := range outputs {
			if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil { // It may have been replaced.
				_, _ = file.WriteString("X")
				_ = file.Close()
			}
		}
		return nil
	})
	// Rows change with no new seq, and the data folder is opened to all.
	plant(t, s, crashpoint.OpenClaim.After(), run(`UPDATE timeline_rows SET created_at = created_at + 1`))
	plant(t, s, crashpoint.Pair.After(), func() error { return os.Chmod(s.Dir().Data(""), 0o755) })

	r := new(record.Record)
	expect.NoError(t, trial{progress: io.Discard}.play(t.Context(), s, r))
	verdicts := verdict.Judge(r)
	for promise, complaint := range map[int]string{
		1: "is in neither the timeline nor the queue", 2: "./work", 4: "bytes that it never printed", 5: "has other rows than the list", 7: "another user by socket got success",
	} {
		expect.Contains(t, verdicts[promise-1].Promise, fmt.Sprint(verdicts[promise-1].Breaches), complaint)
	}
}
