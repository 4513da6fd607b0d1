package main

import (
	"context"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/soak/faults"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/site"
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "hb")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	if binary, err = site.Build(context.Background(), folder); err != nil {
		panic(err)
	}
	m.Run()
}

func startSite(t *testing.T) *site.Site {
	s, err := site.Start(t.Context(), binary)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, s.Close()) })
	return s
}

// TestShortRun has a seed's first fault of each kind.
func TestShortRun(t *testing.T) {
	t.Parallel()
	const seed = 1
	var schedule []faults.Plan
	for _, plan := range faults.Schedule(seed, faults.Round()) {
		if !slices.ContainsFunc(schedule, func(earlier faults.Plan) bool { return earlier.Kind == plan.Kind }) {
			schedule = append(schedule, plan)
		}
	}
	r, err := trial{seed: seed, schedule: schedule, users: 2, progress: t.Output()}.run(t.Context(), binary)
	expect.NoError(t, err)
	expect.Equal(t, "faults", len(r.Faults), len(record.Kinds()))
	expect.NoError(t, summarize(io.Discard, r))
	t.Run("each checker catches a corrupted record", func(t *testing.T) { testCorruptions(t, r) })
}

func TestASeedGivesOneSchedule(t *testing.T) {
	round := faults.Schedule(7, faults.Round())
	expect.Equal(t, "the start of a longer one", faults.Schedule(7, 500)[:len(round)], round)
	if slices.Equal(round, faults.Schedule(8, len(round))) {
		t.Error("another seed gave the same")
	}
	for _, point := range faults.Points() {
		if !slices.ContainsFunc(round, func(plan faults.Plan) bool { return plan.Target == point }) {
			t.Errorf("a round does not crash at %s", point)
		}
	}
}

// The normal build's half of this is in test/e2e.
func TestThisBuildHasCrashPoints(t *testing.T) {
	program, err := os.ReadFile(binary)
	expect.NoError(t, err)
	expect.Contains(t, "the binary", string(program), crashpoint.Variable, "internal/crashpoint.reach")
}
