// Bench measures Homebase beside a baseline from the same run, and prints one
// table. Arguments choose among its groups. It needs Linux.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/homebase/homebase/test/rig"
)

// A figure is one line of the table.
type figure struct {
	name, unit      string
	value, baseline float64
	baselineName    string
	target          string
}

var groups = []struct {
	name    string
	measure func(context.Context) ([]figure, error)
}{{"mesh", measureMesh}, {"turns", measureTurns}, {"output", measureOutput}, {"files", measureFiles}, {"import", measureImport}, {"web", measureWeb}, {"relay", measureRelay}, {"relay-idle", measureIdleRelay}}

func main() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FIGURE\tHOMEBASE\tBASELINE\tRATIO\tTARGET\tTHE BASELINE IS")
	for _, group := range groups {
		if len(os.Args) > 1 && !slices.Contains(os.Args[1:], group.name) {
			continue
		}
		figures, err := group.measure(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		for _, f := range figures {
			fmt.Fprintf(table, "%s\t%.4g %s\t%.4g %[3]s\t%.3[5]g\t%s\t%s\n", f.name, f.value, f.unit, f.baseline, f.value/f.baseline, f.target, f.baselineName)
		}
	}
	_ = table.Flush()
	fmt.Printf("\nMedians, on %s/%s with %d cores and %s.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

// compare times two things in turn, so that both meet the same noise, and returns
// their medians in milliseconds. The first round only warms up.
func compare(rounds int, ours, baseline func() error) (value, base float64, err error) {
	var samples [2][]float64
	for range rounds + 1 {
		for i, work := range []func() error{ours, baseline} {
			start := time.Now()
			if err := work(); err != nil {
				return 0, 0, err
			}
			samples[i] = append(samples[i], time.Since(start).Seconds()*1000)
		}
	}
	return median(samples[0][1:]), median(samples[1][1:]), nil
}

func newWorld(ctx context.Context) (*rig.World, error) {
	return rig.NewWorld(ctx, filepath.Join(rig.Repository(), "bin", "homebase"), nil)
}
