// Package words finds words in messages and titles, whatever their script, case, width
// and accents.
//
// Text is split into units. In a script with spaces, a unit is a word. In one without,
// only a dictionary could tell where a word ends, so a unit is a character with its marks,
// and a word is found as a series of those.
package words

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	softHyphen    = '\u00ad'
	acuteAccent   = '\u0301'
	khmerCoeng    = '\u17d2'
	myanmarVirama = '\u1039'
	// firstUnspaced is where Thai, the first of unspacedScripts, begins.
	firstUnspaced = '\u0e00'
)

// unspacedScripts has Korean too, whose particles are written onto their words.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	unicode.Bopomofo, unicode.Yi, unicode.Tai_Le, unicode.New_Tai_Lue, unicode.Tai_Tham, unicode.Tai_Viet, unicode.Javanese, unicode.Balinese,
}

type unit struct {
	// folded is the same for every spelling that counts as the same.
	folded []byte
	// start and end are offsets in the original text.
	start, end int
	unspaced   bool
	// joined is set if it and the next are unspaced, with nothing between them.
	joined bool
}

// isOneOfThousands reports whether it is a Chinese character or a Korean syllable.
func (u unit) isOneOfThousands() bool {
	first, _ := utf8.DecodeRune(u.folded)
	return u.unspaced && unicode.In(first, unicode.Han, unicode.Hangul)
}

// A splitter turns text into units. It reuses its memory from one text to the next.
type splitter struct {
	units []unit
	// folded holds the text of all units. That of the open one begins at from.
	folded []byte
	from   int

	// While open, current can take more characters, and last is the latest that it took.
	open    bool
	current unit
	last    rune
	// composite is set if current may have characters that compose.
	composite bool
	// start and end enclose the character being read.
	start, end int
}

// split returns units that are valid until the next call.
func (s *splitter) split(text string) []unit {
	s.units, s.folded = s.units[:0], s.folded[:0]
	for s.end = 0; s.end < len(text); {
		r, size := utf8.DecodeRuneInString(text[s.end:])
		s.start, s.end = s.end, s.end+size
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			s.addSpaced(r)
		case 'A' <= r && r <= 'Z':
			s.addSpaced(r - 'A' + 'a')
		case r < utf8.RuneSelf:
			s.closeUnit()
		default:
			s.addDecomposed(r, norm.NFKD.PropertiesString(text[s.start:]).Decomposition())
		}
	}
	s.closeUnit()
	return s.units
}

// addDecomposed keeps a symbol such as ™ from becoming letters, and a lone Korean
// vowel from joining the syllable before it.
func (s *splitter) addDecomposed(r rune, parts []byte) {
	if len(parts) == 0 || unicode.Is(unicode.Hangul, r) || !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.Han) {
		s.add(r)
		return
	}
	for _, part := range string(parts) {
		s.add(part)
	}
}

func (s *splitter) add(r rune) {
	switch isLetter := unicode.IsLetter(r) || unicode.IsNumber(r); {
	case isLetter && isUnspaced(r):
		s.addUnspaced(r)
	case isLetter:
		s.addSpaced(unicode.ToLower(unicode.ToUpper(r)))
	case r == softHyphen, unicode.Is(unicode.Variation_Selector, r):
	case unicode.IsMark(r):
		s.addMark(r)
	case s.current.unspaced && unicode.Is(unicode.Cf, r): // Such as the invisible space between Khmer words.
	default:
		s.closeUnit()
	}
}

func (s *splitter) addSpaced(r rune) {
	if !s.open || s.current.unspaced {
		s.closeUnit()
		s.openUnit(false)
	}
	s.extend(r)
}

func (s *splitter) addUnspaced(r rune) {
	follows := s.open && s.current.unspaced
	if follows && inseparable(s.last, r) {
		s.composite = true
	} else {
		s.current.joined = follows
		s.closeUnit()
		s.openUnit(true)
	}
	s.extend(r)
}

// addMark drops an accent, which people often leave out. Any other mark makes another
// word, as a kana's voicing mark or a Thai vowel sign does.
func (s *splitter) addMark(r rune) {
	switch {
	case !s.open:
	case r == acuteAccent, unicode.In(s.last, unicode.Latin, unicode.Greek, unicode.N):
		s.current.end = s.end
	default:
		s.composite = true
		s.extend(r)
	}
}

func (s *splitter) openUnit(unspaced bool) {
	s.open, s.composite, s.from = true, false, len(s.folded)
	s.current = unit{start: s.start, unspaced: unspaced}
}

func (s *splitter) extend(r rune) {
	s.folded = utf8.AppendRune(s.folded, r)
	s.last, s.current.end = r, s.end
}

func (s *splitter) closeUnit() {
	if !s.open {
		return
	}
	s.current.folded = s.folded[s.from:]
	if s.composite {
		s.current.folded = norm.NFC.Bytes(s.current.folded)
	}
	s.units = append(s.units, s.current)
	s.open = false
}

func isUnspaced(r rune) bool {
	// Unicode gives these two, which Japanese uses, no script.
	return r >= firstUnspaced && (r == 'ー' || r == '〆' || unicode.In(r, unspacedScripts...))
}

// inseparable reports whether no word can end between two letters.
func inseparable(before, after rune) bool {
	switch {
	case before == khmerCoeng, before == myanmarVirama: // The next consonant is written below.
		return true
	case after == 'ะ', after == 'า', after == 'ๅ', after == 'ະ', after == 'າ': // Thai and Lao vowels that follow their consonant.
		return true
	case '\u1160' <= after && after <= '\u11ff': // The vowel or last consonant of a decomposed Korean syllable.
		return true
	default: // A vowel that is written before its consonant.
		return unicode.Is(unicode.Logical_Order_Exception, before)
	}
}
