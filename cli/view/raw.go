package view

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/homebase/homebase/internal/ansi"
)

// Raw returns a writer for a command's output. A pipe gets the exact bytes, and a
// terminal gets them as harmless text. Close it at the end.
func (s *Screen) Raw() io.WriteCloser {
	if !s.terminal {
		return exactBytes{s}
	}
	return &terminalText{screen: s}
}

// exactBytes writes to a screen that is no terminal. Remarks that cannot be written are dropped.
type exactBytes struct{ screen *Screen }

func (e exactBytes) Write(stored []byte) (int, error) {
	n, err := e.screen.w.Write(stored)
	if e.screen.remarks {
		return len(stored), nil
	}
	return n, err
}

func (exactBytes) Close() error { return nil }

// maxPendingBytes bounds what is kept of a line that has not ended.
const maxPendingBytes = 64 << 10

// terminalText prints output as the page's viewer shows it.
type terminalText struct {
	screen   *Screen
	renderer ansi.Renderer
	// pending is the stored end of the last line, and printed is what the screen has of it.
	pending []byte
	printed string
}

func (t *terminalText) Write(stored []byte) (int, error) {
	t.pending = append(t.pending, stored...)
	if end := bytes.LastIndexByte(t.pending, '\n') + 1; end > 0 {
		t.print(t.renderer.Lines(t.pending[:end]))
		t.pending, t.printed = slices.Delete(t.pending, 0, end), ""
	}
	whole := wholeCharacters(t.pending)
	line := t.renderer.Line(whole)
	t.print(line.Text)
	if len(whole)-line.Start > maxPendingBytes {
		// What is printed stays. The start of a sequence that goes on is enough to hide its rest.
		unended := whole[ansi.Unended(whole):]
		t.pending, t.printed = slices.Concat(unended[:min(len(unended), maxPendingBytes/2)], t.pending[len(whole):]), ""
	} else if len(whole) > maxPendingBytes {
		t.pending = slices.Delete(t.pending, 0, line.Start)
	}
	return len(stored), nil
}

// Close ends the last line.
func (t *terminalText) Close() error {
	t.print(t.renderer.Line(t.pending).Text)
	t.screen.endLine()
	return nil
}

// print brings the screen from the last line as it was printed to a text that starts with that line.
func (t *terminalText) print(shown []byte) {
	text := ansi.Decode(shown)
	added, grew := strings.CutPrefix(text, t.printed)
	if !grew {
		t.takeBack()
	}
	t.screen.write(Plain, added)
	t.printed = text
}

// takeBack erases what is printed of the last line. If it cannot, the line's next state goes below.
func (t *terminalText) takeBack() {
	if t.screen.colour && utf8.RuneCountInString(t.printed) <= t.screen.columns() {
		t.screen.write(Plain, "\r\x1b[K")
		return
	}
	t.screen.endLine()
}

func (s *Screen) columns() int {
	const usual = 80
	if file, ok := s.w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			return columns
		}
	}
	return usual
}

// wholeCharacters leaves out a character that text ends in the middle of.
func wholeCharacters(text []byte) []byte {
	for i := max(0, len(text)-utf8.UTFMax+1); i < len(text); i++ {
		if !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}
