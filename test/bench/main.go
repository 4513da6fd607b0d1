// Bench measures Homebase beside a baseline from the same run, and prints one
// table. Arguments choose among its groups. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/homebase/homebase/test/rig"
)

// groupTimeout keeps a group that hangs from costing the others their figures.
const groupTimeout = 10 * time.Minute

// A group is some figures that are measured in one world.
type group struct {
	name    string
	measure func(context.Context, *rig.World) ([]figure, error)
}

var groups = []group{
	{"start", measureStart}, {"idle", measureIdle}, {"memory", measureReturn},
	{"standin", measureOwnLatency}, {"codex", measureCodexLatency}, {"claude", measureClaudeLatency},
	{"streams", measureStreams}, {"flood", measureFlood}, {"turns", measureTurns}, {"output", measureOutput},
	{"files", measureFiles}, {"import", measureImport}, {"erase", measureErase}, {"search", measureSearch},
	{"web", measureWeb}, {"relay", measureRelay}, {"relay-idle", measureIdleRelay},
}

func main() {
	log.SetFlags(0)
	strict := flag.Bool("strict", false, "fail if a target is missed")
	flag.Parse()
	if err := run(flag.Args(), *strict); err != nil {
		log.Fatal(err)
	}
}

func run(names []string, strict bool) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var figures []figure
	var failures []error
	for _, g := range chosen {
		start := time.Now()
		measured, err := g.run(ctx)
		if err != nil {
			measured, failures = nil, append(failures, fmt.Errorf("the group %s failed: %w", g.name, err))
		}
		log.Printf("%s: %d figures in %.0f s", g.name, len(measured), time.Since(start).Seconds())
		figures = append(figures, measured...)
		if ctx.Err() != nil {
			break
		}
	}
	failures = append(failures, printTable(os.Stdout, figures))
	fmt.Printf("\nOn %s/%s with %d cores and %s.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	if strict && slices.ContainsFunc(figures, figure.missed) {
		failures = append(failures, errors.New("a target was missed"))
	}
	return errors.Join(failures...)
}

func choose(names []string) (chosen []group, _ error) {
	if len(names) == 0 {
		return groups, nil
	}
	var known []string
	for _, g := range groups {
		known = append(known, g.name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no group %s, only %v", name, known)
		}
		chosen = append(chosen, groups[i])
	}
	return chosen, nil
}

func (g group) run(ctx context.Context) (_ []figure, err error) {
	world, err := rig.NewWorld(ctx, filepath.Join(rig.Repository(), "bin", "homebase"), nil)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, world.Close()) }()
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	return g.measure(ctx, world)
}
