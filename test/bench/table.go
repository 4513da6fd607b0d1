package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"text/tabwriter"
)

// A figure is one line of the table.
type figure struct {
	name, unit      string
	value, baseline float64
	baselineName    string
	target          target
}

func (f figure) missed() bool { return f.target.holds != nil && !f.target.holds(f.value, f.baseline) }

// A target bounds a figure. The zero value is for one that only informs.
type target struct {
	text  string
	holds func(value, baseline float64) bool
}

// flat allows for where a garbage collector happens to be.
var flat = times(1.25)

func atMost(limit float64, unit string) target {
	return target{fmt.Sprintf("≤ %g %s", limit, unit), func(value, _ float64) bool { return value <= limit }}
}

func moreBy(limit float64, unit string) target {
	return target{fmt.Sprintf("≤ %g %s more", limit, unit), func(value, baseline float64) bool { return value <= baseline+limit }}
}

func times(ratio float64) target {
	return target{fmt.Sprintf("≤ %g×", ratio), func(value, baseline float64) bool { return value <= baseline*ratio }}
}

func atLeastTimes(ratio float64) target {
	return target{fmt.Sprintf("≥ %g×", ratio), func(value, baseline float64) bool { return value >= baseline*ratio }}
}

func (t target) and(other target) target {
	return target{t.text + ", " + other.text, func(value, baseline float64) bool {
		return t.holds(value, baseline) && other.holds(value, baseline)
	}}
}

func printTable(out io.Writer, figures []figure) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nFIGURE\tHOMEBASE\tBASELINE\tRATIO\tTARGET\tHOLDS\tTHE BASELINE IS")
	for _, f := range figures {
		verdict := ""
		if f.missed() {
			verdict = "NO"
		} else if f.target.holds != nil {
			verdict = "yes"
		}
		fmt.Fprintf(table, "%s\t%s %s\t%s %[3]s\t%[5]s×\t%s\t%s\t%s\n",
			f.name, rounded(f.value), f.unit, rounded(f.baseline), rounded(f.value/f.baseline), f.target.text, verdict, f.baselineName)
	}
	return table.Flush()
}

// rounded keeps three digits, and any more that come before the point.
func rounded(number float64) string {
	if number >= 100 {
		return fmt.Sprint(math.Round(number))
	}
	return strconv.FormatFloat(number, 'g', 3, 64)
}
