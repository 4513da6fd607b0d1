package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/homebase/homebase/test/soak/faults"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/site"
	"github.com/homebase/homebase/test/soak/traffic"
	"github.com/homebase/homebase/test/soak/verdict"
)

// A trial is one run of the suite.
type trial struct {
	seed     uint64
	schedule []faults.Plan
	users    int
	progress io.Writer
}

// run fails if a promise is broken, and then says where it has saved the evidence.
func (t trial) run(ctx context.Context, binary string) (r *record.Record, err error) {
	r = &record.Record{Seed: t.seed}
	s, err := site.Start(ctx, binary)
	if err != nil {
		return r, err
	}
	err = errors.New("the suite panicked") // Unless it gets further.
	defer func() {
		if s.Stop(); err != nil {
			err = errors.Join(err, t.saveEvidence(s, r))
		}
		err = errors.Join(err, s.Close())
	}()

	err = t.play(ctx, s, r)
	for _, v := range verdict.Judge(r) {
		for _, breach := range slices.Compact(slices.Sorted(slices.Values(v.Breaches))) {
			err = errors.Join(err, fmt.Errorf("%s: %s", v.Promise, breach))
		}
	}
	if len(s.RaceReports()) > 0 {
		err = errors.Join(err, errors.New("a process met a data race"))
	}
	return r, err
}

func (t trial) play(ctx context.Context, s *site.Site, r *record.Record) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer func() { r.Hangs = s.Hangs() }()
	clients, err := traffic.Start(ctx, s, t.seed, t.users)
	if err != nil {
		return err
	}
	injector := &faults.Injector{Site: s, Traffic: clients}
	for i, plan := range t.schedule {
		fmt.Fprintf(t.progress, "%s %4d/%d %v\n", time.Now().Format(time.TimeOnly), i+1, len(t.schedule), plan)
		var fault record.Fault
		if fault, err = injector.Inject(ctx, plan); err != nil || len(s.Hangs()) > 0 {
			break
		}
		r.Faults = append(r.Faults, fault)
	}
	clients.Finish()
	clients.AuditWords(ctx)
	// What is judged has been through a restart, so it comes from the disk.
	r.LastRestart = record.Fault{Kind: record.Kill, Victim: "supervisor", Began: time.Now()}
	err = errors.Join(err, s.Restart(ctx, s.Homebase(ctx, "down").Run))
	r.LastRestart.Ended = time.Now()
	clients.Audit(ctx, r)
	return errors.Join(err, ctx.Err())
}

// saveEvidence returns an error that says where.
func (t trial) saveEvidence(s *site.Site, r *record.Record) error {
	folder, err := os.MkdirTemp("", fmt.Sprintf("homebase-soak-%d-", t.seed))
	if err != nil {
		return err
	}
	save := func(name string, value any) error {
		encoded, err := json.MarshalIndent(value, "", " ")
		return errors.Join(err, os.WriteFile(filepath.Join(folder, name), encoded, 0o600))
	}
	return errors.Join(
		save("schedule.json", t.schedule), save("record.json", r), os.WriteFile(filepath.Join(folder, "wiretap"), r.Wiretap, 0o600),
		os.Rename(s.Root, filepath.Join(folder, "site")),
		fmt.Errorf("the evidence is in %s", folder),
	)
}
