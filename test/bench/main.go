// Bench measures Homebase beside a baseline from the same run, and prints one
// table. It needs Linux.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
)

// A figure is one line of the table.
type figure struct {
	name, unit      string
	value, baseline float64
	baselineName    string
	target          string
}

func main() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FIGURE\tHOMEBASE\tBASELINE\tRATIO\tTARGET\tTHE BASELINE IS")
	for _, measure := range []func(context.Context) ([]figure, error){measureMesh} {
		figures, err := measure(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		for _, f := range figures {
			fmt.Fprintf(table, "%s\t%.1f %s\t%.1f %[3]s\t%.2[5]f\t%s\t%s\n", f.name, f.value, f.unit, f.baseline, f.value/f.baseline, f.target, f.baselineName)
		}
	}
	_ = table.Flush()
	fmt.Printf("\nMedians, on %s/%s with %d cores and %s.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }
