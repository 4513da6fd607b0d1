package finder

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// What a match earns, by how it lies in a path. Each tier beats any match of the
// tiers below it.
const (
	tier = 1 << 16

	scatteredInPath = iota * tier
	scatteredInName
	wholeInPath
	wholeInName
	startOfName
)

type entry struct {
	path, folded string
	// letters has a bit for each kind of byte in folded, to rule out most paths at
	// a glance.
	letters uint64
	name    int // where the last element starts
}

func newEntry(path string) entry {
	folded := fold(path)
	return entry{path, folded, lettersOf(folded), strings.LastIndexByte(folded, '/') + 1}
}

// fold composes accents too, since macOS often stores them apart from their letters.
func fold(path string) string { return strings.ToLower(norm.NFC.String(path)) }

func lettersOf(text string) (letters uint64) {
	for i := range len(text) {
		letters |= 1 << (text[i] % 61)
	}
	return letters
}

// find also takes a path from a diff, in which Git puts a/ or b/ in front.
func find(groups [][]entry, query string, limit int) []string {
	paths := best(groups, query, limit)
	if len(paths) == 0 && len(query) > 2 && (query[:2] == "a/" || query[:2] == "b/") {
		return best(groups, query[2:], limit)
	}
	return paths
}

func best(groups [][]entry, query string, limit int) []string {
	type match struct {
		path  string
		score int
	}
	query = fold(strings.Join(strings.Fields(query), ""))
	letters := lettersOf(query)
	var top []match
	for _, entries := range groups {
		for i := range entries {
			e := &entries[i]
			if e.letters&letters != letters {
				continue
			}
			score, ok := e.score(query)
			if !ok || len(top) == limit && score <= top[limit-1].score {
				continue
			}
			at, _ := slices.BinarySearchFunc(top, score, func(m match, score int) int { return cmp.Or(score-m.score, -1) })
			top = slices.Insert(top, at, match{e.path, score})
			top = top[:min(len(top), limit)]
		}
	}
	paths := make([]string, len(top))
	for i, m := range top {
		paths[i] = m.path
	}
	return paths
}

// score prefers, within a tier, a tighter match and then a shorter path.
func (e *entry) score(query string) (score int, ok bool) {
	start, ok := lastSubsequence(e.folded, query)
	if !ok {
		return 0, false
	}
	switch name := e.folded[e.name:]; {
	case start >= e.name && strings.HasPrefix(name, query):
		score = startOfName - 8*len(name)
	case start >= e.name && strings.Contains(name, query):
		score = wholeInName - 8*len(name)
	case strings.Contains(e.folded, query):
		score = wholeInPath
	case start >= e.name:
		score = scatteredInName - 8*len(name)
	default:
		score = scatteredInPath - 8*(len(e.folded)-start)
	}
	return score - len(e.folded), true
}

// lastSubsequence returns the latest place from which text has the query's bytes
// in order.
func lastSubsequence(text, query string) (start int, ok bool) {
	left := len(query)
	for start = len(text); left > 0 && start > 0; {
		start--
		if text[start] == query[left-1] {
			left--
		}
	}
	return start, left == 0
}
