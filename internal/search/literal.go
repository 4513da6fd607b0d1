package search

import (
	"bytes"
	"encoding/binary"
)

const (
	sampleBytes = 32 << 10
	// rareSpacing is how far apart a byte must be for jumping to it to pay.
	rareSpacing = 256

	wordBytes = 8
	lowBits   = 0x0101010101010101
	highBits  = 0x8080808080808080
)

// A literal finds fixed text by the two of its bytes that a sample of the output
// suggests will match least. bytes.Index goes by the first, and is several times
// slower on logs, whose lines resemble each other.
type literal struct {
	query []byte
	// Set by the first search.
	tuned         bool
	anchor, check int
	anchorIsRare  bool
}

func (l *literal) find(text []byte, _, _ bool) (start, end int) {
	if !l.tuned {
		l.tune(text[:min(len(text), sampleBytes)])
	}
	for ; len(text)-start >= len(l.query); start++ {
		if l.anchorIsRare {
			skip := bytes.IndexByte(text[start+l.anchor:], l.query[l.anchor])
			if skip < 0 {
				return -1, -1
			}
			start += skip
		} else {
			start += skipPairs(text[start+l.anchor:], text[start+l.check:], l.query[l.anchor], l.query[l.check])
		}
		if bytes.HasPrefix(text[start:], l.query) {
			return start, start + len(l.query)
		}
	}
	return -1, -1
}

func (l *literal) tune(sample []byte) {
	var count int
	l.anchor, count = rarest(l.query, sample)
	l.tuned = true
	l.anchorIsRare = count <= len(sample)/rareSpacing

	agreements := make([]int, len(l.query))
	for start := 0; start+len(l.query) <= len(sample); start++ {
		if sample[start+l.anchor] != l.query[l.anchor] {
			continue
		}
		for i, b := range l.query {
			if sample[start+i] == b {
				agreements[i]++
			}
		}
	}
	for i, count := range agreements {
		if count < agreements[l.check] {
			l.check = i
		}
	}
}

// rarest returns the index of the query's byte that a sample has least of, and how many it has.
func rarest(query, sample []byte) (index, count int) {
	var counts [256]int
	for _, b := range sample {
		counts[b]++
	}
	for i, b := range query {
		if counts[b] < counts[query[index]] {
			index = i
		}
	}
	return index, counts[query[index]]
}

// skipPairs returns an index below which no i has both xs[i] == x and ys[i] == y.
// It compares a word at a time, and so leaves the last few bytes to its caller.
func skipPairs(xs, ys []byte, x, y byte) (i int) {
	everyX, everyY := lowBits*uint64(x), lowBits*uint64(y)
	// A byte of the result is zero where both match.
	differences := func(xs, ys []byte) uint64 {
		return binary.LittleEndian.Uint64(xs) ^ everyX | (binary.LittleEndian.Uint64(ys) ^ everyY)
	}
	for end := min(len(xs), len(ys)) - 2*wordBytes; i <= end; i += 2 * wordBytes {
		someX, someY := (*[2 * wordBytes]byte)(xs[i:]), (*[2 * wordBytes]byte)(ys[i:])
		low, high := differences(someX[:], someY[:]), differences(someX[wordBytes:], someY[wordBytes:])
		if ((low-lowBits)&^low|(high-lowBits)&^high)&highBits != 0 {
			for xs[i] != x || ys[i] != y {
				i++
			}
			return i
		}
	}
	return i
}
