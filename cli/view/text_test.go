package view_test

import (
	"testing"

	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/test/expect"
)

func TestControlCodes(t *testing.T) {
	for _, c := range []struct{ text, prose, code string }{
		{"tabs\tand\nlines 世界 👩‍💻", "tabs\tand\nlines 世界 👩‍💻", "tabs\tand\nlines 世界 👩‍💻"},
		{"\x1b[31mred\x1b[0m", "red", `\x1b[31mred\x1b[0m`},
		{"ls \x1b]0;; rm x\x07", "ls ", `ls \x1b]0;; rm x\x07`},
		{"rm x\rls", "rm xls", `rm x\x0dls`},
		{"half \x1b", "half ", `half \x1b`},
		{"\u009b2J\u202etxt", "2Jtxt", `\x9b2J\x202etxt`},
	} {
		expect.Equal(t, "prose", view.Prose(c.text), c.prose)
		expect.Equal(t, "code", view.Code(c.text), c.code)
	}
}
