package view

import (
	"fmt"
	"strings"
	"time"
)

const (
	barCells    = 24
	redrawDelay = 100 * time.Millisecond
)

// A Bar shows a transfer's progress, on a terminal only.
type Bar struct {
	screen *Screen
	name   string
	drawn  time.Time
}

// Bar returns a bar for a file. Close it when the transfer ends.
func (s *Screen) Bar(name string) *Bar {
	return &Bar{screen: s, name: fmt.Sprintf("%.24s", OneLine(name))}
}

// Set redraws the bar, unless it has just been drawn.
func (b *Bar) Set(done, total int64) {
	if !b.screen.terminal || done < total && time.Since(b.drawn) < redrawDelay {
		return
	}
	b.drawn = time.Now()
	share := float64(done+1) / float64(total+1)
	filled := int(share * barCells)
	b.screen.write(Plain, fmt.Sprintf("\r%s %s%s %3d%% %8s of %s",
		b.name, strings.Repeat("█", filled), strings.Repeat("░", barCells-filled), int(share*100), Size(done), Size(total)))
}

// Close leaves the bar's line.
func (b *Bar) Close() { b.screen.endLine() }
