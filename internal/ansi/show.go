package ansi

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// A Renderer gives a command's output as it is shown, and reuses its memory for each
// result. web/src/output/escapes.ts has the same rules, and both run the table in test/shown.
//
//   - Escape sequences and control characters are hidden, but for tabs and line feeds.
//   - A backspace erases the character before it.
//   - A carriage return, or a move to the first column, starts the line over. The last
//     state that is not blank is shown, or else the first.
type Renderer struct {
	lines       []byte
	kept, state Line
}

// A Line is one state of a line, as it is shown.
type Line struct {
	Text []byte
	// Start is where the state begins in the stored line.
	Start int
	runs  []run
}

// A run is where some bytes that are shown as they are stored begin.
type run struct{ shown, stored int }

// Span returns which of the stored line's bytes give Text[from:to].
func (l *Line) Span(from, to int) (start, end int) {
	if from == to {
		start = l.offset(from)
		return start, start
	}
	return l.offset(from), l.offset(to-1) + 1
}

func (l *Line) offset(shown int) int {
	i, found := slices.BinarySearchFunc(l.runs, shown, func(r run, shown int) int { return cmp.Compare(r.shown, shown) })
	if !found {
		i--
	}
	if i < 0 {
		return l.Start
	}
	return l.runs[i].stored + shown - l.runs[i].shown
}

func (l *Line) reset(start int) { *l = Line{Text: l.Text[:0], Start: start, runs: l.runs[:0]} }

func (l *Line) eraseCharacter() {
	_, size := utf8.DecodeLastRune(l.Text)
	l.Text = l.Text[:len(l.Text)-size]
	for len(l.runs) > 0 && l.runs[len(l.runs)-1].shown >= len(l.Text) {
		l.runs = l.runs[:len(l.runs)-1]
	}
}

// Line shows one line, without its line feed.
func (r *Renderer) Line(stored []byte) *Line {
	stored = bytes.TrimSuffix(stored, []byte{'\n'})
	r.state.reset(0)
	for i := 0; i < len(stored); {
		length, does := plainLength(stored[i:]), isText
		if length == 0 {
			length, does = control(stored[i:])
		}
		switch does {
		case isText:
			r.state.runs = append(r.state.runs, run{shown: len(r.state.Text), stored: i})
			r.state.Text = append(r.state.Text, stored[i:i+length]...)
		case erasesCharacter:
			r.state.eraseCharacter()
		case startsOver:
			r.endState()
			r.state.reset(i + length)
		case isHidden:
		}
		i += length
	}
	r.endState()
	return &r.kept
}

func (r *Renderer) endState() {
	if r.state.Start == 0 || len(bytes.TrimLeft(r.state.Text, " \t")) > 0 {
		r.kept, r.state = r.state, r.kept
	}
}

// Lines shows any number of lines, and keeps their line feeds. It is several times as
// fast as Line, and returns stored itself if that has nothing to hide.
func (r *Renderer) Lines(stored []byte) []byte {
	if isPlain(stored) {
		return stored
	}
	r.lines = slices.Grow(r.lines[:0], len(stored))
	shown := r.lines[:len(stored)]
	for n, i := 0, 0; ; {
		written, read := copyASCII(shown[n:], stored[i:])
		n, i = n+written, i+read
		if i == len(stored) {
			return shown[:n]
		}
		length, does := plainLength(stored[i:]), isText
		if length == 0 {
			length, does = control(stored[i:])
		}
		switch {
		case does == isText:
			n += copy(shown[n:], stored[i:i+length])
		case does == isHidden, bytes.HasPrefix(stored[i:], []byte("\r\n")):
		default:
			start, end := LineAround(stored, i)
			line := bytes.TrimSuffix(stored[start:end], []byte{'\n'})
			n = bytes.LastIndexByte(shown[:n], '\n') + 1
			n += copy(shown[n:], r.Line(line).Text)
			i, length = start, len(line)
		}
		i += length
	}
}

func isPlain(text []byte) bool {
	for {
		text = text[plainLength(text):]
		if len(text) == 0 {
			return true
		}
		length, does := control(text)
		if does != isText {
			return false
		}
		text = text[length:]
	}
}

// LineAround returns the bounds of the line that an index is in, with its line feed.
func LineAround(text []byte, at int) (start, end int) {
	start, end = bytes.LastIndexByte(text[:at], '\n')+1, len(text)
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		end = at + i + 1
	}
	return start, end
}

// Decode turns shown bytes into text, with U+FFFD for invalid UTF-8 where a browser puts it.
func Decode(shown []byte) string {
	text, _ := unicode.UTF8.NewDecoder().Bytes(shown) // It replaces what it cannot read.
	return string(text)
}
