// Package charset turns bytes into text. It guesses nothing: the encoding is the one that a
// byte-order mark declares, or else the one that the caller names.
package charset

import (
	"bytes"
	"cmp"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/homebase/homebase/internal/fault"
)

// UTF8 is the name of the default encoding.
const UTF8 = "utf-8"

// A Text is what some bytes say.
type Text struct {
	// Content is valid UTF-8, without the mark.
	Content string
	// Encoding is the standard name of the one that was used.
	Encoding string
	// Marked is set if the bytes start with a byte-order mark.
	Marked bool
	// Lossy is set if U+FFFD stands for bytes that are not of the encoding.
	Lossy bool
	// Exact is set if encoding Content again gives the bytes after the mark. Some encodings
	// have two codes for a character, so a text can be neither lossy nor exact.
	Exact bool
}

type scheme struct {
	encoding.Encoding
	name, mark string
}

// marked has UTF-32 first, since one of its marks starts with one of UTF-16's.
var marked = []scheme{
	{utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "utf-32le", "\xff\xfe\x00\x00"},
	{utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "utf-32be", "\x00\x00\xfe\xff"},
	{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf-16le", "\xff\xfe"},
	{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf-16be", "\xfe\xff"},
	{unicode.UTF8, UTF8, "\xef\xbb\xbf"},
}

// Decode takes a label of the WHATWG Encoding Standard, or "" for UTF-8.
func Decode(data []byte, label string) (Text, error) {
	s, err := schemeOf(data, label)
	if err != nil {
		return Text{}, err
	}
	data = data[len(s.mark):]
	content, err := s.NewDecoder().Bytes(data)
	if err != nil {
		return Text{}, fmt.Errorf("decode %s: %w", s.name, err)
	}
	// A decoder does not report what it replaces, and U+FFFD may also be the text's own.
	again, err := s.NewEncoder().Bytes(content)
	exact := err == nil && bytes.Equal(again, data)
	lossy := !exact && bytes.Contains(content, []byte("\uFFFD"))
	return Text{Content: string(content), Encoding: s.name, Marked: s.mark != "", Lossy: lossy, Exact: exact}, nil
}

func schemeOf(data []byte, label string) (scheme, error) {
	named, err := htmlindex.Get(cmp.Or(label, UTF8))
	if err != nil || named == encoding.Replacement {
		return scheme{}, fault.Invalid.New("Homebase knows no encoding named %q. It knows those that browsers do, such as latin1, shift_jis and utf-16le.", label)
	}
	for _, s := range marked {
		if bytes.HasPrefix(data, []byte(s.mark)) {
			return s, nil
		}
	}
	name, err := htmlindex.Name(named)
	return scheme{named, name, ""}, err
}
