package words

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/homebase/homebase/internal/fault"
)

// shortBeginning is how many characters a great many terms may begin with.
const shortBeginning = 2

// A Query is some phrases, all of which a text must hold.
type Query struct{ phrases []phrase }

// A phrase is units that follow each other. It has at least one.
type phrase struct {
	units []unit
	// unfinished is set if its last word may go on.
	unfinished bool
	quoted     bool
}

// Parse reads words that are separated by spaces. Double quotes enclose a phrase, and
// the last word may be unfinished.
func Parse(text string) (Query, error) {
	var q Query
	parts := strings.Split(text, `"`)
	for i, part := range parts {
		terms := strings.Fields(part)
		quoted := i%2 == 1
		if quoted {
			terms = []string{part}
		}
		for j, term := range terms {
			if units := new(splitter).split(term); len(units) > 0 {
				q.phrases = append(q.phrases, phrase{units: units, unfinished: i == len(parts)-1 && j == len(terms)-1, quoted: quoted})
			}
		}
	}
	if len(q.phrases) == 0 {
		return q, fault.Invalid.New("Search finds words, and the query has no letter or digit.")
	}
	return q, nil
}

// Expression returns what to MATCH in an index of Terms. Every phrase is quoted, so that
// no word is taken for an operator.
func (q Query) Expression() string {
	quoted := make([]string, len(q.phrases))
	for i, p := range q.phrases {
		quoted[i] = `"` + p.expression() + `"`
	}
	return strings.Join(quoted, " ")
}

// WiderExpression is Expression without the very short beginnings of terms, so it matches
// more texts. It is empty if the query has nothing else.
func (q Query) WiderExpression() string {
	var quoted []string
	for _, p := range q.phrases {
		terms, last := p.expression(), len(p.units)-1
		if strings.HasSuffix(terms, "*") && p.units[last].beginsManyTerms() {
			terms = joinTerms(p.units, last)
		}
		if terms != "" {
			quoted = append(quoted, `"`+terms+`"`)
		}
	}
	return strings.Join(quoted, " ")
}

func (u unit) beginsManyTerms() bool {
	return utf8.RuneCount(u.folded) <= shortBeginning && !u.isOneOfThousands()
}

func (p phrase) expression() string {
	count := len(p.units)
	switch {
	case count > 1 && holdsNext(p.units[count-2:]):
		return joinTerms(p.units, count-1)
	case p.unfinished || p.units[count-1].unspaced:
		return joinTerms(p.units, count) + "*"
	default:
		return joinTerms(p.units, count)
	}
}

// isAt reports whether units begin with the phrase. It agrees with expression.
func (p phrase) isAt(units []unit) bool {
	last := len(p.units) - 1
	if len(units) <= last {
		return false
	}
	for i, want := range p.units[:last] {
		if !bytes.Equal(units[i].folded, want.folded) || units[i].joined != want.joined {
			return false
		}
	}
	if p.unfinished && !p.units[last].unspaced {
		return bytes.HasPrefix(units[last].folded, p.units[last].folded)
	}
	return bytes.Equal(units[last].folded, p.units[last].folded)
}
