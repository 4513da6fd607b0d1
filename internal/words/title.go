package words

import "bytes"

// InTitle reports whether a title holds every phrase. Unless it is quoted, a phrase may
// begin and end inside a word, which no index of Terms could find.
func (q Query) InTitle(title string) bool {
	s := splitters.Get().(*splitter)
	defer splitters.Put(s)
	units := s.split(title)
	for _, p := range q.phrases {
		if !p.isInTitle(units) {
			return false
		}
	}
	return true
}

func (p phrase) isInTitle(units []unit) bool {
	for i := range units {
		if p.isAt(units[i:]) || !p.quoted && p.isPartlyAt(units[i:]) {
			return true
		}
	}
	return false
}

// isPartlyAt is isAt for a phrase that may lack the start of its first word and the end of its last.
func (p phrase) isPartlyAt(units []unit) bool {
	last := len(p.units) - 1
	if len(units) <= last {
		return false
	}
	for i, want := range p.units {
		holds := bytes.Equal
		switch {
		case units[i].unspaced:
		case last == 0:
			holds = bytes.Contains
		case i == 0:
			holds = bytes.HasSuffix
		case i == last:
			holds = bytes.HasPrefix
		}
		if !holds(units[i].folded, want.folded) || i < last && units[i].joined != want.joined {
			return false
		}
	}
	return true
}
