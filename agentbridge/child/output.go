package child

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/homebase/homebase/internal/proc"
)

const maxLineBytes = 512 << 20

var errLongLine = errors.New("the line is too long")

// Lines yields the agent's output, and ends once the agent has exited. It must
// be called once, and run to its end.
func (p *Process) Lines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		defer p.output.Close()
		lines := bufio.NewReaderSize(outputReader{p}, 64<<10)
		for more := true; more; {
			p.backlog.during(p.launcher.awaitRoom)
			line, err := readLine(lines, maxLineBytes)
			if errors.Is(err, errLongLine) {
				p.overlong.Store(true)
				p.Kill()
			}
			if !p.answered.Load() {
				line = trimLauncherOutput(line)
			}
			p.launcher.reaper.NoteActivity()
			p.backlog.during(func() { more = err == nil && yield(line) })
		}
		select {
		case <-p.exited:
		case <-time.After(proc.TermTimeout):
			p.Kill() // It has closed its output but not exited.
		}
		p.stopListening()
	}
}

func readLine(from *bufio.Reader, limit int) ([]byte, error) {
	var pieces [][]byte // Joined once, since appending would copy a long line many times.
	for length := 0; ; {
		piece, err := from.ReadSlice('\n')
		length += len(piece)
		if length > limit {
			return nil, errLongLine
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return slices.Concat(append(pieces, piece)...), err
		}
		pieces = append(pieces, slices.Clone(piece))
	}
}

// trimLauncherOutput returns the JSON object that a line ends with, or else the line.
// Whatever a launcher prints without a newline stands before the agent's first message.
func trimLauncherOutput(line []byte) []byte {
	for rest := line; ; rest = rest[1:] {
		start := bytes.Index(rest, []byte(`{"`))
		if start < 0 {
			return line
		}
		rest = rest[start:]
		if json.Valid(rest) {
			return rest
		}
	}
}

type outputReader struct{ *Process }

func (r outputReader) Read(buffer []byte) (int, error) {
	if r.Exited() {
		_ = r.output.SetReadDeadline(time.Now().Add(lastOutputTimeout))
	}
	return r.output.Read(buffer)
}
