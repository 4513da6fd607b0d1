package record

import (
	"fmt"
	"strings"
)

// Program is the one command that the agents run, as ./work. It notes in a ledger
// that it has begun, and each piece that it has printed.
const Program = `#!/bin/sh
set -e
echo "$1 0" >> ledger
for piece in 1 2 3 4; do
	seq -f "confidential $1 piece $piece line %g" "$2"
	echo "$1 $piece" >> ledger
	sleep 0.15
done
while test "$3" = true && test ! -e "end-$1"; do sleep 0.5; done
`

// Pieces is how many the program prints.
const Pieces = 4

// A Command is one use of the program.
type Command struct {
	Tag string
	// Lines is the length of a piece.
	Lines int
	// Endless commands run until they are stopped, or their EndFile exists.
	Endless bool
	// Allowed is set before the user approves it.
	Allowed bool
}

// Line returns what the model asks the shell for.
func (c *Command) Line() string { return fmt.Sprint("./work ", c.Tag, " ", c.Lines, " ", c.Endless) }

// EndFile is a name in the project.
func (c *Command) EndFile() string { return "end-" + c.Tag }

// Output returns its first so many pieces.
func (c *Command) Output(pieces int) string {
	var output strings.Builder
	for piece := range pieces {
		for line := range c.Lines {
			fmt.Fprintf(&output, "confidential %s piece %d line %d\n", c.Tag, piece+1, line+1)
		}
	}
	return output.String()
}

// A Trace says how often a command began, and how many pieces it has surely printed.
type Trace struct{ Starts, Pieces int }

// ParseLedger returns the traces by tag.
func ParseLedger(ledger string) map[string]Trace {
	traces := map[string]Trace{}
	for line := range strings.Lines(ledger) {
		var tag string
		var piece int
		if _, err := fmt.Sscan(line, &tag, &piece); err != nil {
			continue
		}
		trace := traces[tag]
		trace.Pieces = piece
		if piece == 0 {
			trace.Starts++
		}
		traces[tag] = trace
	}
	return traces
}
