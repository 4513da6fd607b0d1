package search

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// A finder returns where the first match in some lines starts, or -1. The flags
// say that the text starts or ends in the middle of a line.
type finder func(text []byte, cutAtStart, cutAtEnd bool) int

func compile(request *pb.SearchOutputRequest) (finder, error) {
	query := request.GetQuery()
	if strings.Contains(query, "\n") {
		return nil, fault.Invalid.Because(reason.InvalidQuery, "A query is matched within one line, so it cannot hold a line break.")
	}
	if !request.GetRegex() && !request.GetIgnoreCase() {
		return (&literal{query: []byte(query)}).find, nil
	}
	if !request.GetRegex() && utf8.RuneCountInString(query) == len(query) {
		return newCaseless(query).find, nil
	}
	if !request.GetRegex() {
		query = regexp.QuoteMeta(query)
	}
	pattern, err := regexp.Compile(query)
	if err == nil && request.GetIgnoreCase() {
		pattern, err = regexp.Compile("(?i)" + query)
	}
	if err != nil {
		return nil, fault.Invalid.Because(reason.InvalidQuery, "The query is not a regular expression: %v.", err)
	}
	return expression(pattern), nil
}

func expression(pattern *regexp.Regexp) finder {
	return func(text []byte, cutAtStart, cutAtEnd bool) int {
		if cutAtStart || cutAtEnd {
			return inPiece(pattern, text, cutAtStart, cutAtEnd)
		}
		offset := 0
		for line := range bytes.Lines(text) {
			if match := pattern.FindIndex(withoutEnding(line)); match != nil {
				return offset + match[0]
			}
			offset += len(line)
		}
		return -1
	}
}

// inPiece leaves a match that touches a cut to the piece on its other side, since
// ^, $ and \b would take the cut for an edge.
func inPiece(pattern *regexp.Regexp, piece []byte, cutAtStart, cutAtEnd bool) int {
	piece = withoutEnding(piece)
	for _, match := range pattern.FindAllIndex(piece, 2) {
		short := match[1]-match[0] < overlapBytes-1
		if touchesCut := cutAtStart && match[0] == 0 || cutAtEnd && match[1] == len(piece); !touchesCut || !short {
			return match[0]
		}
	}
	return -1
}
