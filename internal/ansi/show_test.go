package ansi_test

import (
	"strings"
	"testing"

	"github.com/homebase/homebase/internal/ansi"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/shown"
)

func TestShown(t *testing.T) {
	var renderer ansi.Renderer
	for _, c := range shown.Cases(t) {
		// Text is read in words of eight bytes, so each case is tried at every place in them.
		for padding := range 72 {
			before, after := strings.Repeat("-", padding)+"\n", strings.Repeat("\n", padding)
			expect.Equal(t, c.Name, string(renderer.Lines([]byte(before+c.Stored+after))), before+c.Shown+after)
		}
		var lines []string
		for line := range strings.SplitSeq(c.Stored, "\n") {
			lines = append(lines, string(renderer.Line([]byte(line)).Text))
		}
		expect.Equal(t, c.Name+", line by line", strings.Join(lines, "\n"), c.Shown)
	}
}

func TestEveryControlCharacterIsHidden(t *testing.T) {
	var renderer ansi.Renderer
	for r := range rune(0x10000) {
		text, want := "a"+string(r), "a"+string(r)
		if r == '\b' {
			want = ""
		} else if ansi.IsControl(r) || r == '\ufeff' {
			want = "a"
		}
		if got := string(renderer.Lines([]byte(text))); got != want {
			t.Errorf("%q is shown as %q", text, got)
		}
	}
}
