package ansi

import "bytes"

const (
	bell       = 0x07
	cancel     = 0x18
	substitute = 0x1a
	escape     = 0x1b
	deleteByte = 0x7f
)

// sequenceLength measures the escape sequence that text starts with, by the grammar of
// ECMA-48. None reaches past its line or the next escape, so one that is never ended hides
// little, and the terminator of a control string is a sequence of its own.
func sequenceLength(text []byte) (length int, ended bool) {
	if len(text) == 1 {
		return 1, false
	}
	i, lastInner := 1, byte('/')
	switch text[1] {
	case '[':
		i, lastInner = 2, '?'
	case ']', 'P', 'X', '^', '_':
		return stringLength(text)
	}
	for ; i < len(text); i++ {
		if b := text[i]; b < ' ' || b > '~' {
			return i, true
		} else if b > lastInner {
			return i + 1, true
		}
	}
	return i, false
}

// stringLength measures a control string, such as a title, a link's address or an image.
func stringLength(text []byte) (length int, ended bool) {
	for i, b := range text[2:] {
		if b == bell || b == cancel || b == substitute || b == escape || b == '\n' {
			return 2 + i, true
		}
	}
	return len(text), false
}

// Unended returns where the escape sequence starts that text ends in the middle of, or
// else the length of text.
func Unended(text []byte) int {
	if start := bytes.LastIndexByte(text, escape); start >= 0 {
		if _, ended := sequenceLength(text[start:]); !ended {
			return start
		}
	}
	return len(text)
}

// An effect is what a control does to its line.
type effect int

const (
	isText effect = iota
	isHidden
	erasesCharacter
	startsOver
)

// control reads the start of a text in which plainLength has found nothing plain.
func control(text []byte) (length int, _ effect) {
	switch b := text[0]; {
	case b == escape:
		length, _ = sequenceLength(text)
		if sequence := string(text[1:length]); sequence == "[G" || sequence == "[0G" || sequence == "[1G" {
			return length, startsOver
		}
		return length, isHidden
	case b == '\r':
		return 1, startsOver
	case b == '\b':
		return 1, erasesCharacter
	case b <= deleteByte:
		return 1, isHidden
	}
	return wideControl(text)
}
