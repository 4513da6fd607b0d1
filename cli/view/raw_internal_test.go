package view

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/shown"
)

var erased = regexp.MustCompile(`[^\n]*\r\x1b\[K`)

// onTerminal returns what is left on a terminal after some writes.
func onTerminal(t *testing.T, writes ...string) string {
	var written strings.Builder
	raw := (&Screen{w: &written, terminal: true, colour: true}).Raw()
	for _, text := range writes {
		_, err := io.WriteString(raw, text)
		expect.NoError(t, err)
	}
	expect.NoError(t, raw.Close())
	return strings.TrimSuffix(erased.ReplaceAllString(written.String(), ""), "\n")
}

func TestATerminalGetsWhatTheViewerShows(t *testing.T) {
	for _, c := range shown.Cases(t) {
		for cut := range len(c.Stored) {
			expect.Equal(t, c.Name, onTerminal(t, c.Stored[:cut], c.Stored[cut:]), strings.TrimSuffix(c.Shown, "\n"))
		}
	}
}

func TestATerminalGetsLinesTooLongToKeep(t *testing.T) {
	long := strings.Repeat("é", maxPendingBytes)
	expect.Equal(t, "text", onTerminal(t, long+"\xc3", "\xa9\x1b[3", "1m"+long), long+"é"+long)
	expect.Equal(t, "a control string", onTerminal(t, "a\x1bP"+long, long, "more\x1b\\b"), "ab")
	expect.Equal(t, "progress", onTerminal(t, strings.Repeat("1%\r", maxPendingBytes), "done"), "done")
}
