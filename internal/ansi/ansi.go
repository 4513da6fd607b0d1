// Package ansi deals with what programs print for a terminal's sake: it removes it from
// prose, and applies it to a command's output.
package ansi

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// sequences matches the CSI and OSC escape sequences and the choice of a character set,
// so that removing one leaves no litter. Safety does not rest on it: every control
// character goes anyway.
var sequences = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)|\x1b\([0-~]`)
})

// IsControl reports whether a character could hide or reorder the text around it.
func IsControl(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) && r >= '\u202a')
}

// Strip removes escape sequences and control characters.
func Strip(text string) string {
	return strings.Map(func(r rune) rune {
		if IsControl(r) {
			return -1
		}
		return r
	}, sequences().ReplaceAllString(text, ""))
}
