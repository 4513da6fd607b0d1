package words

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// endOfUnit follows an unspaced unit in a term, so that a search for the terms that begin
// with a letter does not find those with a vowel sign on it. SQLite takes it for part of
// a word, and no such unit holds it.
const endOfUnit = '0'

var splitters = sync.Pool{New: func() any { return new(splitter) }}

// Terms returns what to store for a text in an FTS4 index with the "simple" tokenizer.
// Stored terms must be made again, by a migration, whenever its results change.
//
// An unspaced unit is stored together with the next. Single characters are so common that
// a search for a rare word would read most of the index.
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
		if u.joined {
			terms.Write(units[i+1].folded)
		}
	}
	return terms.String()
}
