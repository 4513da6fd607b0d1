package ansi_test

import (
	"testing"

	"github.com/homebase/homebase/internal/ansi"
	"github.com/homebase/homebase/test/expect"
)

func TestStrip(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"lines and tabs", "a\tb\nc", "a\tb\nc"},
		{"colours", "\x1b[1;31mred\x1b[0m", "red"},
		{"a title", "\x1b]0;title\x07text", "text"},
		{"a link", "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", "link"},
		{"a character set", "\x1b(Btext", "text"},
		{"a sequence that is cut short", "\x1b]0;title", "]0;title"},
		{"overwriting", "old\rnew\b", "oldnew"},
		{"reordering", "a\u202eb\u2066c", "abc"},
		{"a mark of direction", "a\u200fb", "a\u200fb"},
	} {
		expect.Equal(t, test.name, ansi.Strip(test.text), test.want)
	}
}
