package bounds

import (
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// unknownPattern stands for a pattern that describePattern lacks, on which the tests fail.
const unknownPattern = "in the form that the API reference gives"

// describePattern says what each of the protos' patterns allows.
func describePattern(pattern string) string {
	switch pattern {
	case `^(~?/|~?$)`:
		return "a full path, which starts with / or ~/"
	case `^[^/[:cntrl:]]+$`:
		return "a file's name, with no slash, line break or other control character"
	case `^[a-z0-9][a-z0-9._-]{0,63}$`:
		return "1 to 64 lower-case letters, digits, dots, hyphens or underscores, and start with a letter or digit"
	case `^[a-z]{0,32}$`:
		return `one word in lower-case letters, such as "high"`
	case `^[A-Za-z0-9_-]{1,128}$`:
		return "1 to 128 letters, digits, hyphens or underscores"
	case `^[0-9a-f]{64}$`:
		return "64 hexadecimal digits in lower case"
	case `^[a-z][a-z0-9-]{0,63}$`:
		return "named with 1 to 64 lower-case letters, digits or hyphens, starting with a letter"
	case `^[a-zA-Z0-9 #%(),./'"-]{1,256}$`:
		return "a plain CSS value of 1 to 256 characters, such as a colour or a list of fonts"
	case `^(https?|wss?)://[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]{1,5})?$`:
		return "an HTTP or WebSocket address in lower case and with no path, such as https://example.com"
	default:
		return unknownPattern
	}
}

func describePrefix(prefix string) string {
	if prefix == "/" {
		return "be a full path, which starts with /"
	}
	return "start with " + describeText(prefix)
}

func describeText(text string) string {
	switch text {
	case "\x00":
		return "a null character"
	case "\n":
		return "a line break"
	default:
		return strconv.Quote(text)
	}
}

func atLeast(count uint64, things string) string {
	if count == 1 {
		return "must not be empty"
	}
	return fmt.Sprintf("must have at least %d %s", count, things)
}

func fieldNames(fields protoreflect.FieldDescriptors) string {
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = fields.Get(i).JSONName()
	}
	return strings.Join(names, ", ")
}

// valueNames leaves out the first, which means that none is given.
func valueNames(values protoreflect.EnumValueDescriptors) string {
	var names []string
	for i := 1; i < values.Len(); i++ {
		names = append(names, string(values.Get(i).Name()))
	}
	return strings.Join(names, ", ")
}
