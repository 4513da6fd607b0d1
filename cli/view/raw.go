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
	if !s.terminal && s.remarks {
		return nopCloser{lossy{s.w}}
	}
	if !s.terminal {
		return nopCloser{s.w}
	}
	// The decoder holds back a character that a write ends in the middle of.
	return closeLine{transform.NewWriter(&terminalText{screen: s}, unicode.UTF8.NewDecoder()), s}
}

// A lossy writer drops what it cannot write.
type lossy struct{ io.Writer }

func (l lossy) Write(bytes []byte) (int, error) {
	_, _ = l.Writer.Write(bytes)
	return len(bytes), nil
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

type closeLine struct {
	io.WriteCloser
	screen *Screen
}

func (c closeLine) Close() error {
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
