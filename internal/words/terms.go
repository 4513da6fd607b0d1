package words

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// SQLite takes these for part of a word, and no unspaced unit holds them.
const (
	// endOfUnit follows an unspaced unit in a term, so that a search for the terms that begin
	// with a letter does not find those with a vowel sign on it.
	endOfUnit = '0'
	// anyUnit stands for a joined unit that a term does not spell out.
	anyUnit = '1'
)

var splitters = sync.Pool{New: func() any { return new(splitter) }}

// Terms returns what to store for a text in an FTS4 index with the "simple" tokenizer.
// Stored terms must be made again, by a migration, whenever its results change.
//
// A unit of a small alphabet, such as Thai or kana, is also stored in the term of the one
// before it. Alone, each is so common that a search for a rare word would read most of the
// index. Pairs of Chinese characters would be so many that indexing took four times as long.
func Terms(text string) string {
	// The tokenizer splits and folds ASCII as this package does, but stops at a null.
	if !strings.ContainsFunc(text, func(r rune) bool { return r == 0 || r >= utf8.RuneSelf }) {
		return text
	}
	s := splitters.Get().(*splitter)
	defer splitters.Put(s)
	units := s.split(text)
	return joinTerms(units, len(units))
}

// holdsNext reports whether the first unit's term spells out the second.
func holdsNext(units []unit) bool { return units[0].joined && !units[1].isOneOfThousands() }

// joinTerms returns the terms of the first so many units.
func joinTerms(units []unit, count int) string {
	var terms strings.Builder
	for i, u := range units[:count] {
		if i > 0 {
			terms.WriteByte(' ')
		}
		terms.Write(u.folded)
		if u.unspaced {
			terms.WriteByte(endOfUnit)
		}
		switch {
		case holdsNext(units[i:]):
			terms.Write(units[i+1].folded)
		case u.joined:
			terms.WriteByte(anyUnit)
		}
	}
	return terms.String()
}
