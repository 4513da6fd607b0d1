package transcript

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A Value is JSON that has been skimmed but not decoded. Most of a transcript is
// long strings that nobody asks for, and skimming passes over those many times
// faster than encoding/json. Its methods give a zero for a value of another type.
type Value []byte

// An Object is the members of a JSON object.
type Object []member

type member struct{ name, value Value }

// Get returns nil if there is no such member.
func (o Object) Get(name string) Value {
	for _, member := range o {
		if string(member.name) == name {
			return member.value
		}
	}
	return nil
}

// Object returns nil also for an object that is cut short.
func (v Value) Object() Object {
	if !v.starts('{') {
		return nil
	}
	object := make(Object, 0, 16) // It stays on the stack, and the copy below is no larger than needed.
	for rest := v[1:]; ; {
		var name, value Value
		if name, rest = rest.next(); !name.IsString() {
			if name != nil || !rest.starts('}') {
				return nil
			}
			return append(Object{}, object...)
		}
		value, rest = rest.next()
		object = append(object, member{name[1 : len(name)-1], value})
	}
}

// Elements yields those of an array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.starts('[') {
			return
		}
		for element, rest := v[1:].next(); element != nil && yield(element); {
			element, rest = rest.next()
		}
	}
}

// IsString reports whether the value is a JSON string.
func (v Value) IsString() bool { return v.starts('"') }

func (v Value) String() string {
	if !v.IsString() {
		return ""
	}
	text := v[1 : len(v)-1]
	if bytes.IndexByte(text, '\\') >= 0 || !utf8.Valid(text) {
		text = unescape(nil, text)
	}
	return string(text)
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return string(v) == "true" }

// Int returns a whole number.
func (v Value) Int() int64 {
	n, _ := strconv.ParseInt(string(v), 10, 64)
	return n
}

func (v Value) starts(with byte) bool { return len(v) > 0 && v[0] == with }

// next cuts off the next name or value. At the end of an object or an array it
// returns nil and that end, and for what is cut short it returns nothing.
func (v Value) next() (value, rest Value) {
	for len(v) > 0 && (v[0] <= ' ' || v[0] == ',' || v[0] == ':') {
		v = v[1:]
	}
	if v.starts('}') || v.starts(']') {
		return nil, v
	}
	if !v.IsString() && !v.starts('{') && !v.starts('[') {
		if end := bytes.IndexAny(v, ",}] \t\r\n"); end > 0 {
			return v[:end], v[end:]
		}
		return nil, nil
	}
	for at, depth := 0, 0; at < len(v); at++ {
		switch v[at] {
		case '"':
			if at = closingQuote(v, at); at < 0 {
				return nil, nil
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth == 0 {
			return v[:at+1], v[at+1:]
		}
	}
	return nil, nil
}

// closingQuote returns -1 if the string that opens at a place does not end.
func closingQuote(v Value, at int) int {
	for {
		distance := bytes.IndexByte(v[at+1:], '"')
		if distance < 0 {
			return -1
		}
		at += 1 + distance
		backslashes := 0
		for v[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}

var controls = [256]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape decodes the inside of a string, into a buffer that it may overwrite. Like
// encoding/json, it replaces what is not Unicode.
func unescape(buffer, escaped []byte) []byte {
	text := slices.Grow(buffer[:0], len(escaped))
	for {
		at := bytes.IndexByte(escaped, '\\')
		if at < 0 || at == len(escaped)-1 {
			text = append(text, escaped...)
			break
		}
		text, escaped = append(text, escaped[:at]...), escaped[at:]
		r, ok := codeUnit(escaped)
		if !ok {
			text, escaped = append(text, cmp.Or(controls[escaped[1]], escaped[1])), escaped[2:]
			continue
		}
		escaped = escaped[unitBytes:]
		if low, _ := codeUnit(escaped); utf16.DecodeRune(r, low) != utf8.RuneError {
			r, escaped = utf16.DecodeRune(r, low), escaped[unitBytes:]
		}
		text = utf8.AppendRune(text, r)
	}
	if !utf8.Valid(text) {
		return []byte(string(bytes.Runes(text)))
	}
	return text
}

const unitBytes = len(`\u0000`)

// codeUnit reads an escape of the form \u0000.
func codeUnit(escaped []byte) (unit rune, ok bool) {
	if len(escaped) < unitBytes || string(escaped[:2]) != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(string(escaped[2:unitBytes]), 16, 16)
	return rune(n), err == nil
}
