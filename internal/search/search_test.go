package search_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/search"
	"github.com/homebase/homebase/test/expect"
)

func page(text string, request *pb.SearchOutputRequest) (*pb.SearchOutputResponse, error) {
	return pageUntil(time.Now().Add(time.Hour), text, request)
}

func pageUntil(deadline time.Time, text string, request *pb.SearchOutputRequest) (*pb.SearchOutputResponse, error) {
	return search.Page(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), request, deadline)
}

func TestMatches(t *testing.T) {
	const text = "a.c\r\nabc abc\n\xff ABC\n\nend abc"
	for _, c := range []struct {
		request *pb.SearchOutputRequest
		want    []string
	}{
		{&pb.SearchOutputRequest{Query: "a.c"}, []string{"1@0 a.c"}},
		{&pb.SearchOutputRequest{Query: "abc"}, []string{"2@5 abc abc", "5@24 end abc"}},
		{&pb.SearchOutputRequest{Query: " abc", IgnoreCase: true}, []string{"2@8 abc abc", "3@14 \uFFFD ABC", "5@23 end abc"}},
		{&pb.SearchOutputRequest{Query: "^a.c$", Regex: true}, []string{"1@0 a.c"}},
		{&pb.SearchOutputRequest{Query: "^$", Regex: true}, []string{"4@19 "}},
		{&pb.SearchOutputRequest{Query: `c\s+a`, Regex: true}, []string{"2@7 abc abc"}},
	} {
		found, err := page(text, c.request)
		expect.NoError(t, err)
		var got []string
		for _, match := range found.GetMatches() {
			got = append(got, fmt.Sprint(match.GetLineNumber(), "@", match.GetOffset(), " ", match.GetText()))
		}
		expect.Equal(t, c.request.String(), got, c.want)
	}
	for reason, request := range map[string]*pb.SearchOutputRequest{
		"INVALID_QUERY":      {Query: "(", Regex: true},
		"INVALID_PAGE_TOKEN": {Query: "a", PageToken: "made-up"},
	} {
		expect.Equal(t, "reason", expect.Reason(page(text, request)), reason)
	}
}

// However an output is cut into blocks, pages and moments, a search finds what a
// plain loop over its lines finds.
func TestAgreesWithAPlainLoop(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		var output strings.Builder
		for range 30 {
			// Some lines are longer than a block, and some end near a block's edge.
			length := []int{0, 5, 80, 80, 80, 256<<10 - 4, 300 << 10}[random.IntN(7)]
			output.WriteString(strings.Repeat("x", length) + []string{"", "needle", "need", "needle\n", "\n", "\r\n"}[random.IntN(6)])
		}
		text := output.String()
		request := &pb.SearchOutputRequest{Query: []string{"needle", "need(le)+", "^needle"}[seed%3], Regex: seed%3 > 0, PageSize: 1 + random.Int32N(3)}

		var want, got []string
		pattern, offset, number := regexp.MustCompile(request.GetQuery()), 0, 0
		for line := range strings.Lines(text) {
			number++
			if match := pattern.FindStringIndex(line); match != nil {
				want = append(want, fmt.Sprint(number, "@", offset+match[0]))
			}
			offset += len(line)
		}

		for _, grown := range []int{random.IntN(len(text)), len(text)} {
			for more := true; more; {
				found, err := pageUntil(time.Time{}, text[:grown], request)
				expect.NoError(t, err)
				for _, match := range found.GetMatches() {
					expect.Contains(t, "a match's text", match.GetText(), "needle")
					if place := fmt.Sprint(match.GetLineNumber(), "@", match.GetOffset()); len(got) == 0 || got[len(got)-1] != place {
						got = append(got, place)
					}
				}
				more, request.PageToken = found.GetNextPageToken() != "", found.GetNextPageToken()+found.GetResumeToken()
			}
		}
		expect.Equal(t, fmt.Sprint("matches with seed ", seed), got, want)
	}
}

func TestLiteralAgreesWithIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "aab`\tc"[random.IntN(6)]
		}
		return string(letters)
	}
	for range 3000 {
		text, query := word(random.IntN(200)), word(1+random.IntN(6))
		found, err := page(text, &pb.SearchOutputRequest{Query: query})
		expect.NoError(t, err)
		got := -1
		for _, match := range found.GetMatches() {
			got = int(match.GetOffset())
		}
		expect.Equal(t, fmt.Sprintf("%q in %q", query, text), got, strings.Index(text, query))
	}
}

func TestIgnoresCaseAsARegularExpressionDoes(t *testing.T) {
	const alphabet = "aAzZ@[`{\xc1\xe1"
	for seed := range uint64(16) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(count int, from string) string {
			picked := make([]byte, count)
			for i := range picked {
				picked[i] = from[random.IntN(len(from))]
			}
			return string(picked)
		}
		// The second line has its match across the edge of a window.
		query := pick(4, alphabet[:8])
		text := strings.Repeat("-", 16<<10-int(seed)) + "\n" + strings.ToUpper(query) + "\n" + pick(80<<10, strings.Repeat(alphabet, 9)+"\n")
		got, err := page(text, &pb.SearchOutputRequest{Query: query, IgnoreCase: true})
		expect.NoError(t, err)
		want, err := page(text, &pb.SearchOutputRequest{Query: regexp.QuoteMeta(query), IgnoreCase: true, Regex: true})
		expect.NoError(t, err)
		expect.Equal(t, query, got.GetMatches(), want.GetMatches())
	}
}
