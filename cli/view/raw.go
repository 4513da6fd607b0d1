package view

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Raw returns a writer for a command's output. A pipe gets the exact bytes, and a
// terminal gets them as harmless text. Close it at the end.
func (s *Screen) Raw() io.WriteCloser {
	if !s.terminal {
		return exactBytes{s}
	}
	// The decoder holds back a character that a write ends in the middle of.
	return lineCloser{transform.NewWriter(&terminalText{screen: s}, unicode.UTF8.NewDecoder()), s}
}

// exactBytes writes to a screen that is no terminal. Remarks that cannot be written are dropped.
type exactBytes struct{ screen *Screen }

func (e exactBytes) Write(bytes []byte) (int, error) {
	n, err := e.screen.w.Write(bytes)
	if e.screen.remarks {
		return len(bytes), nil
	}
	return n, err
}

func (exactBytes) Close() error { return nil }

// A lineCloser ends the last line when it is closed.
type lineCloser struct {
	io.WriteCloser
	screen *Screen
}

func (c lineCloser) Close() error {
	defer c.screen.endLine()
	return c.WriteCloser.Close()
}

// terminalText gives each state of a progress bar a line of its own.
type terminalText struct {
	screen      *Screen
	afterReturn bool
}

func (t *terminalText) Write(bytes []byte) (int, error) {
	text := string(bytes)
	if t.afterReturn {
		text = strings.TrimPrefix(text, "\n")
	}
	t.afterReturn = strings.HasSuffix(text, "\r")
	t.screen.write(Plain, Prose(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")))
	return len(bytes), nil
}
