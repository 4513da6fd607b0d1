package words

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxSpellings = 8
	// These are bytes, so that denser scripts get fewer characters.
	maxSpellingBytes = 256
	excerptBytes     = 180
	leadBytes        = 60
)

// A Match is how a text holds a query.
type Match struct {
	// Excerpt is the text around the phrase that it holds least often.
	Excerpt string
	// Spellings are the phrases as the text has them, starting with the one in Excerpt.
	Spellings []string
}

type span struct{ start, end int }

// Find reports whether a text holds every phrase, and how.
func (q Query) Find(text string) (Match, bool) {
	s := splitters.Get().(*splitter)
	defer splitters.Put(s)
	units := s.split(text)
	var places [][]span
	for _, p := range q.phrases {
		found := p.findAll(units)
		if len(found) == 0 {
			return Match{}, false
		}
		places = append(places, found)
	}
	slices.SortStableFunc(places, func(a, b []span) int { return cmp.Compare(len(a), len(b)) })
	return Match{excerpt(text, units, places[0][0]), spellings(text, places)}, true
}

func (p phrase) findAll(units []unit) (found []span) {
	for i := range units {
		if p.isAt(units[i:]) {
			found = append(found, span{units[i].start, units[i+len(p.units)-1].end})
		}
	}
	return found
}

// spellings takes each phrase's first before any second, so that the limit leaves none out.
func spellings(text string, places [][]span) (distinct []string) {
	add := func(at span) {
		spelling := clip(text[at.start:at.end], maxSpellingBytes)
		if len(distinct) < maxSpellings && !slices.Contains(distinct, spelling) {
			distinct = append(distinct, strings.Clone(spelling))
		}
	}
	for _, found := range places {
		add(found[0])
	}
	for _, found := range places {
		for _, at := range found[1:] {
			add(at)
		}
	}
	return distinct
}

// excerpt cuts between units, so that no letter loses its marks.
func excerpt(text string, units []unit, match span) string {
	shown := span{0, len(text)}
	if from := min(match.start-leadBytes, len(text)-excerptBytes); from > 0 {
		shown.start = units[slices.IndexFunc(units, func(u unit) bool { return u.start >= min(from, match.start) })].start
	}
	if limit := max(shown.start+excerptBytes, match.end); limit < len(text) {
		for _, u := range units {
			if u.end > limit {
				break
			}
			shown.end = u.end
		}
	}
	cut := clip(text[shown.start:shown.end], excerptBytes+maxSpellingBytes)
	var before, after string
	if shown.start > 0 {
		before = "…"
	}
	if shown.start+len(cut) < len(text) {
		after = "…"
	}
	return before + cut + after
}

// clip bounds what may be one enormous word, such as an image in base64.
func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
