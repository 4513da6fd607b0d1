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

// Bar returns a function that shows the progress of a file's transfer, on a terminal only.
func (s *Screen) Bar(name string) func(done, total int64) {
	var drawn time.Time
	return func(done, total int64) {
		if !s.terminal || done < total && time.Since(drawn) < redrawDelay {
			return
		}
		drawn = time.Now()
		share := float64(done+1) / float64(total+1)
		filled := int(share * barCells)
		s.write(Plain, fmt.Sprintf("\r%.24s %s%s %3d%% %8s of %s",
			OneLine(name), strings.Repeat("█", filled), strings.Repeat("░", barCells-filled), int(share*100), Size(done), Size(total)))
		if done == total {
			s.endLine()
		}
	}
}
