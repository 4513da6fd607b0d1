package transcript

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/buger/jsonparser"
)

// A Value is JSON that has been skimmed but not decoded. Most of a transcript is
// long strings that nobody asks for, and jsonparser passes over those without a copy.
// Its methods give a zero for a value of another type.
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
	err := jsonparser.ObjectEach(v, func(name, content []byte, kind jsonparser.ValueType, end int) error {
		object = append(object, member{name, v.part(content, kind, end)})
		return nil
	})
	if err != nil {
		return nil
	}
	return append(Object{}, object...)
}

// Elements returns those of an array.
func (v Value) Elements() (elements []Value) {
	if v.starts('[') {
		// What is malformed ends the array.
		_, _ = jsonparser.ArrayEach(v, func(content []byte, kind jsonparser.ValueType, offset int, err error) {
			if err == nil {
				elements = append(elements, v.part(content, kind, offset+len(content)))
			}
		})
	}
	return elements
}

// part returns what jsonparser found, as a slice of v that has a string's quotes.
func (v Value) part(content []byte, kind jsonparser.ValueType, end int) Value {
	start := end - len(content)
	if kind == jsonparser.String {
		start -= len(`""`)
	}
	return v[start:end]
}

// offsetIn returns where a value starts in the line that it is part of. Two slices of one
// array differ in capacity by the distance between their starts.
func (v Value) offsetIn(line []byte) int64 { return int64(cap(line) - cap(v)) }

// IsString reports whether the value is a JSON string.
func (v Value) IsString() bool { return len(v) >= len(`""`) && v.starts('"') }

func (v Value) String() string {
	if !v.IsString() {
		return ""
	}
	return string(unescape(nil, v[1:len(v)-1]))
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return string(v) == "true" }

// Int returns a whole number.
func (v Value) Int() int64 {
	n, _ := strconv.ParseInt(string(v), 10, 64)
	return n
}

func (v Value) starts(with byte) bool { return len(v) > 0 && v[0] == with }

// unescape decodes the inside of a string. The result may share the memory of either
// argument. Like encoding/json, it replaces what is not Unicode.
func unescape(buffer, escaped []byte) []byte {
	text, err := jsonparser.Unescape(escaped, buffer)
	if err != nil {
		text = escaped // It is no JSON, but may still be read.
	}
	if !utf8.Valid(text) {
		return []byte(string(bytes.Runes(text)))
	}
	return text
}
