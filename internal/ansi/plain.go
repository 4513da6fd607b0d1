package ansi

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	wordBytes = 8
	lowBits   = 0x0101010101010101
	highBits  = 0x8080808080808080

	byteOrderMark = '\ufeff'
)

// wideControl is control for a byte that mayBeControl suspects outside ASCII.
func wideControl(text []byte) (length int, _ effect) {
	r, length := utf8.DecodeRune(text)
	if r <= '\u009f' || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069' || r == byteOrderMark {
		return length, isHidden
	}
	return length, isText
}

// plainLength counts the bytes before the first that may start a control.
func plainLength(text []byte) int {
	const stride = 8 * wordBytes
	passed := 0
	for ; passed+stride <= len(text); passed += stride {
		some := (*[stride]byte)(text[passed : passed+stride])
		plain := func(word int) uint64 { return plainASCII(binary.LittleEndian.Uint64(some[word*wordBytes:])) }
		if plain(0)&plain(1)&plain(2)&plain(3)&plain(4)&plain(5)&plain(6)&plain(7)&highBits != highBits {
			break
		}
	}
	rest := text[passed:]
	for ; len(rest) >= wordBytes; rest = rest[wordBytes:] {
		if suspects := mayBeControl(binary.LittleEndian.Uint64(rest)); suspects != 0 {
			return len(text) - len(rest) + bits.TrailingZeros64(suspects)/8
		}
	}
	for len(rest) > 0 && byte(mayBeControl(uint64(rest[0]))) == 0 {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

// plainASCII sets the high bit of each tab, line feed and printable byte, up to the first
// byte outside ASCII. Each sum sets it from a bound on, and those bytes pass an odd number.
func plainASCII(word uint64) uint64 {
	from := func(bound uint64) uint64 { return word + lowBits*(0x80-bound) }
	return (from('\t') ^ from('\n'+1) ^ from(' ') ^ from(deleteByte)) &^ word
}

// mayBeControl sets the high bit of the first byte that may start a control, and of none before it.
func mayBeControl(word uint64) uint64 {
	zero := func(word uint64) uint64 { return (word - lowBits) &^ word }
	ascii := ^(plainASCII(word&^highBits) | word)
	// Outside ASCII, controls start with 0xc2, 0xe2 or 0xef.
	return (ascii | zero(word|lowBits*0x20^lowBits*0xe2) | zero(word^lowBits*0xef)) & highBits
}

// copyASCII copies the plain ASCII at the start of from without its colours, which is
// nearly all of a coloured log. It stops some bytes short of the end of either slice.
func copyASCII(to, from []byte) (written, read int) {
	const stride = 2 * wordBytes
	for read+stride <= len(from) && written+stride <= len(to) {
		some := (*[stride]byte)(from[read : read+stride])
		*(*[stride]byte)(to[written : written+stride]) = *some
		others := ^plainASCII(binary.LittleEndian.Uint64(some[:])) & highBits
		if others == 0 {
			others = ^plainASCII(binary.LittleEndian.Uint64(some[wordBytes:])) & highBits
			written, read = written+wordBytes, read+wordBytes
			if others == 0 {
				written, read = written+wordBytes, read+wordBytes
				continue
			}
		}
		plain := bits.TrailingZeros64(others) / 8
		written, read = written+plain, read+plain

		end := read + 2
		if end >= len(from) || from[read] != escape || from[read+1] != '[' {
			break
		}
		for end < len(from)-1 && from[end]-'0' <= ';'-'0' {
			end++
		}
		if from[end] != 'm' {
			break
		}
		read = end + 1
	}
	return written, read
}
