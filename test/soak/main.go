// Soak is the crash suite: clients use both real agents while a seeded schedule harms the
// mesh, and a checker for each promise then judges the record. See docs/crash-suite.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/homebase/homebase/test/soak/faults"
	"github.com/homebase/homebase/test/soak/site"
)

func main() {
	count := flag.Int("faults", 500, "how many faults to inject")
	seed := flag.Uint64("seed", 1, "the seed of their schedule")
	only := flag.String("only", "", "keep the faults whose description matches this `pattern`")
	flag.Parse()
	if err := soak(*seed, *count, *only); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soak(seed uint64, count int, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("read the pattern: %w", err)
	}
	schedule := slices.DeleteFunc(faults.Schedule(seed, count), func(plan faults.Plan) bool { return !wanted.MatchString(plan.String()) })
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	folder, err := os.MkdirTemp("", "hb")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	binary, err := site.Build(ctx, folder)
	if err != nil {
		return err
	}
	r, err := trial{seed: seed, schedule: schedule, users: 4, progress: os.Stderr}.run(ctx, binary)
	return errors.Join(err, summarize(os.Stdout, r))
}
