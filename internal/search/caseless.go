package search

import "encoding/binary"

// windowBytes is how much is lowered at once, and so is wasted on an early match.
const windowBytes = 16 << 10

// A caseless finds ASCII text in either case, some twenty times as fast as a regular
// expression would.
type caseless struct {
	literal
	window []byte
}

func newCaseless(query string) *caseless {
	c := &caseless{literal{query: make([]byte, len(query))}, make([]byte, windowBytes+len(query))}
	lower(c.query, []byte(query))
	return c
}

func (c *caseless) find(text []byte, _, _ bool) (start, end int) {
	for ; start < len(text); start += windowBytes {
		window := c.window[:min(len(c.window), len(text)-start)]
		lower(window, text[start:])
		if from, to := c.literal.find(window, false, false); from >= 0 {
			return start + from, start + to
		}
	}
	return -1, -1
}

// lower fills to with the start of from, in lower case. It changes no byte outside ASCII.
func lower(to, from []byte) {
	for len(to) >= wordBytes {
		binary.LittleEndian.PutUint64(to, lowerWord(binary.LittleEndian.Uint64(from)))
		to, from = to[wordBytes:], from[wordBytes:]
	}
	for i := range to {
		to[i] = byte(lowerWord(uint64(from[i])))
	}
}

func lowerWord(word uint64) uint64 {
	// Each sum carries into a byte's high bit if the byte is at least that letter.
	seven := word &^ highBits
	fromA, pastZ := seven+lowBits*(0x80-'A'), seven+lowBits*(0x80-'Z'-1)
	return word | fromA&^pastZ&^word&highBits>>2
}
