package tools

import (
	"strings"
	"testing"
	"unicode/utf8"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestAFullPageOfMatchesFitsInAResult(t *testing.T) {
	for _, character := range []string{"x", "数"} {
		var result searchResult
		for range maxMatches {
			result.add(strings.Repeat(character, 60), []*pb.Match{{LineNumber: 7, Text: strings.Repeat(character, 680)}})
		}
		text := result.end(searchInput{}, "next")
		expect.Equal(t, "fits, is whole characters, and ends", []bool{len(text) <= maxResultBytes, utf8.ValidString(text), strings.HasSuffix(text, "next")}, []bool{true, true, true})
		expect.Equal(t, "matches", strings.Count(text, "line 7, byte 0: "+strings.Repeat(character, 100)), maxMatches)
	}
}
