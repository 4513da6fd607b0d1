package search

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// Terms say what to search for.
type Terms interface {
	GetQuery() string
	GetRegex() bool
	GetIgnoreCase() bool
}

// Check returns the error that any search for these terms would.
func Check(terms Terms) error {
	_, err := compile(terms)
	return err
}

// A finder returns the bounds of the first match in some shown lines, or -1. The flags
// say that the text starts or ends in the middle of a line.
type finder func(text []byte, cutAtStart, cutAtEnd bool) (start, end int)

func compile(terms Terms) (finder, error) {
	query := terms.GetQuery()
	if strings.Contains(query, "\n") {
		return nil, fault.Invalid.Because(reason.InvalidQuery, "A query is matched within one line, so it cannot hold a line break.")
	}
	if isExact(terms) {
		return (&literal{query: []byte(query)}).find, nil
	}
	if !terms.GetRegex() && utf8.RuneCountInString(query) == len(query) {
		return newCaseless(query).find, nil
	}
	if !terms.GetRegex() {
		query = regexp.QuoteMeta(query)
	}
	pattern, err := regexp.Compile(query)
	if err == nil && terms.GetIgnoreCase() {
		pattern, err = regexp.Compile("(?i)" + query)
	}
	if err != nil {
		return nil, fault.Invalid.Because(reason.InvalidQuery, "The query is not a regular expression: %v.", err)
	}
	return expression(pattern), nil
}

// isExact reports whether only the query's own bytes match. Invalid UTF-8 is shown as
// U+FFFD, which is how a regular expression reads it too.
func isExact(terms Terms) bool {
	return !terms.GetRegex() && !terms.GetIgnoreCase() && !strings.Contains(terms.GetQuery(), "\uFFFD")
}

func expression(pattern *regexp.Regexp) finder {
	return func(text []byte, cutAtStart, cutAtEnd bool) (start, end int) {
		if cutAtStart || cutAtEnd || len(text) == 0 {
			return inPiece(pattern, text, cutAtStart, cutAtEnd)
		}
		offset := 0
		for line := range bytes.Lines(text) {
			if match := pattern.FindIndex(bytes.TrimSuffix(line, newline)); match != nil {
				return offset + match[0], offset + match[1]
			}
			offset += len(line)
		}
		return -1, -1
	}
}

// inPiece leaves a match that touches a cut to the piece on its other side, since
// ^, $ and \b would take the cut for an edge. One that is too long for that piece counts here.
func inPiece(pattern *regexp.Regexp, piece []byte, cutAtStart, cutAtEnd bool) (start, end int) {
	for _, match := range pattern.FindAllIndex(piece, 2) {
		short := match[1]-match[0] < overlapBytes-1
		if touchesCut := cutAtStart && match[0] == 0 || cutAtEnd && match[1] == len(piece); !touchesCut || !short {
			return match[0], match[1]
		}
	}
	return -1, -1
}
