// Package filename spells any path as UTF-8, which the API requires and a Linux disk does not.
//
// A byte that is not UTF-8 becomes U+FFFD and two hexadecimal digits. Only bytes from 0x80 up
// are spelled that way, so no spelling hides a slash, a dot or a NUL.
package filename

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	mark        = "\uFFFD"
	escapeBytes = len(mark) + 2
)

// Escape returns the spelling of a path. It changes valid UTF-8 only where that looks like an escape.
func Escape(path string) string {
	if !strings.ContainsRune(path, utf8.RuneError) { // This finds invalid bytes too.
		return path
	}
	var spelled strings.Builder
	for path != "" {
		r, size := utf8.DecodeRuneInString(path)
		_, looksEscaped := escapedByte(path)
		if looksEscaped || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&spelled, "%s%02X", mark, path[0])
			size = 1
		} else {
			spelled.WriteString(path[:size])
		}
		path = path[size:]
	}
	return spelled.String()
}

// Unescape returns the path that a spelling stands for. Check the result, never the spelling.
func Unescape(spelled string) string {
	path := make([]byte, 0, len(spelled))
	for spelled != "" {
		b, ok := escapedByte(spelled)
		size := escapeBytes
		if !ok {
			b, size = spelled[0], 1
		}
		path = append(path, b)
		spelled = spelled[size:]
	}
	return string(path)
}

// escapedByte reads the escape that a text starts with.
func escapedByte(text string) (b byte, ok bool) {
	if len(text) < escapeBytes || !strings.HasPrefix(text, mark) {
		return 0, false
	}
	digits := text[len(mark):escapeBytes]
	value, err := strconv.ParseUint(digits, 16, 8)
	return byte(value), err == nil && value >= utf8.RuneSelf && digits == strings.ToUpper(digits)
}
