package transcript

import (
	"bytes"
	"io"
	"sort"
	"unicode/utf8"
)

const (
	// longBytes is the size from which a JSON string is indexed within.
	longBytes  = 64 << 10
	pieceBytes = 16 << 10
	// escapeBytes is the length of the longest escape.
	escapeBytes = len(`\u0000`)
)

// A piece is a place in a JSON string from which it can be decoded. The last one
// is the string's end.
type piece struct{ offset, decoded int64 }

// split returns nil unless a value is a long string.
func split(value Value, offset int64) (pieces []piece) {
	if !value.IsString() || len(value) < longBytes {
		return nil
	}
	body := value[1 : len(value)-1]
	next := piece{offset: offset + 1}
	buffer := make([]byte, 2*pieceBytes)
	for len(body) > 0 {
		cut := min(pieceBytes, len(body))
		for cut < len(body) && !betweenCharacters(body, cut) {
			cut++
		}
		pieces = append(pieces, next)
		next.offset += int64(cut)
		next.decoded += int64(len(unescape(buffer, body[:cut])))
		body = body[cut:]
	}
	return append(pieces, next)
}

// betweenCharacters reports whether a place is certainly inside no escape,
// surrogate pair or UTF-8 sequence.
func betweenCharacters(body []byte, at int) bool {
	if body[at] == '\\' {
		maybeSurrogate := bytes.HasPrefix(body[at:], []byte(`\ud`)) || bytes.HasPrefix(body[at:], []byte(`\uD`))
		return body[at-1] != '\\' && !maybeSurrogate
	}
	return utf8.RuneStart(body[at]) && bytes.IndexByte(body[at-escapeBytes+1:at], '\\') < 0
}

// A longText reads a JSON string in a file, and decodes only the pieces asked for.
type longText struct {
	file   io.ReaderAt
	pieces []piece
}

// ReadAt implements io.ReaderAt, for a range that lies within the text.
func (t longText) ReadAt(into []byte, offset int64) (int, error) {
	from := t.pieces[sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].decoded > offset })-1]
	to := t.pieces[sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].decoded >= offset+int64(len(into)) })]
	escaped := make([]byte, to.offset-from.offset)
	if _, err := t.file.ReadAt(escaped, from.offset); err != nil {
		return 0, err
	}
	text := unescape(escaped, escaped) // In place.
	if int64(len(text)) != to.decoded-from.decoded {
		return 0, ErrChanged
	}
	return copy(into, text[offset-from.decoded:]), nil
}
