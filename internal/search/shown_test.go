package search_test

import (
	"cmp"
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
	"github.com/homebase/homebase/test/shown"
)

const blockBytes = 256 << 10

// allMatches describes every match, from pages that end as early as they can.
func allMatches(t *testing.T, text string, request *pb.SearchOutputRequest) (matches []string) {
	for {
		found, err := pageUntil(time.Time{}, text, request)
		expect.NoError(t, err)
		for _, match := range found.GetMatches() {
			matches = append(matches, fmt.Sprint(match.GetIndex(), ": ", match.GetLineNumber(), "@", match.GetOffset(), "+", match.GetByteLength()))
		}
		request.PageToken = found.GetNextPageToken()
		if request.GetPageToken() == "" {
			return matches
		}
	}
}

func everyWay(query string) []*pb.SearchOutputRequest {
	return []*pb.SearchOutputRequest{{Query: query}, {Query: strings.ToUpper(query), IgnoreCase: true}, {Query: regexp.QuoteMeta(query), Regex: true}}
}

func TestFindsEachLineAsItIsShown(t *testing.T) {
	for _, c := range shown.Cases(t) {
		found, err := page(c.Stored, &pb.SearchOutputRequest{Query: "^", Regex: true})
		expect.NoError(t, err)
		var lines []string
		for _, match := range found.GetMatches() {
			lines = append(lines, match.GetText())
		}
		expect.Equal(t, c.Name, strings.Join(lines, "\n"), strings.TrimSuffix(c.Shown, "\n"))

		for _, line := range lines {
			for _, request := range everyWay(line) {
				if line != "" && len(allMatches(t, c.Stored, request)) == 0 {
					t.Errorf("%s: %v finds nothing", c.Name, request)
				}
			}
		}
	}
}

func TestOffsetsAreOfStoredBytes(t *testing.T) {
	image := "\x1bP" + strings.Repeat("needle", blockBytes/2) + "\x1b\\"
	progress := strings.Repeat("needle\r", blockBytes/2)
	for _, c := range []struct {
		name, text, query string
		want              []string
	}{
		{"across a colour", "ok\n\x1b[33mwarning\x1b[0m: file\n", "warning: file", []string{"0: 2@8+17"}},
		{"in a colour", "\x1b[32mok\x1b[0m\n", "32", nil},
		{"in a link's address", "\x1b]8;;file:///needle\x07a\x1b]8;;\x07\n", "needle", nil},
		{"overwritten", "10%\r100%\n", "10%", nil},
		{"after a backspace", "ax\bb\n", "ab", []string{"0: 1@0+4"}},
		{"invalid UTF-8", "Gr\xf6\xdfe\n", "r\uFFFD\uFFFDe", []string{"0: 1@1+4"}},
		{"after a string of several blocks", image + "needle\n", "needle", []string{fmt.Sprint("0: 1@", len(image), "+6")}},
		{"before a string of several blocks", "needle" + image + "\n", "needle", []string{"0: 1@0+6"}},
		{"in progress of several blocks", progress + "done\nneedle", "needle", []string{fmt.Sprint("0: 2@", len(progress)+5, "+6")}},
		{"at the end of such progress", progress + "\n", "needle", []string{fmt.Sprint("0: 1@", len(progress)-7, "+6")}},
	} {
		for _, request := range everyWay(c.query) {
			expect.Equal(t, fmt.Sprint(c.name, ", ", request), allMatches(t, c.text, request), c.want)
		}
	}
}

func TestASequenceCutByABlockStaysHidden(t *testing.T) {
	const text = "nee\x1b[38;5;32m\x1b]0;32\x07dle"
	for _, edge := range []int{blockBytes, blockBytes - 8<<10} {
		for start := edge - len(text); start <= edge; start++ {
			line := strings.Repeat("-", start) + text + strings.Repeat("-", 16<<10) + "\n"
			expect.Equal(t, "hidden", allMatches(t, line, &pb.SearchOutputRequest{Query: "32"}), nil)
			expect.Equal(t, "shown", allMatches(t, line, &pb.SearchOutputRequest{Query: "needle"}), []string{fmt.Sprint("0: 1@", start, "+", len(text))})
		}
	}
}

func TestCountsTheMatchesBeforeAnIndex(t *testing.T) {
	text := strings.Repeat("a\nb\n", 300) + "a"
	request := &pb.SearchOutputRequest{Query: "a", FirstIndex: 299}
	expect.Equal(t, "the last two", allMatches(t, text, request), []string{"299: 599@1196+1", "300: 601@1200+1"})

	request.FirstIndex = 1000
	for _, c := range []struct {
		added string
		count int64
	}{{"", 301}, {"a\na", 302}, {"\rb\n", 301}} {
		text += c.added
		found, err := page(text, request)
		expect.NoError(t, err)
		expect.Equal(t, fmt.Sprintf("the count after %q", c.added), found.GetMatchCount(), c.count)
		request.PageToken = found.GetResumeToken()
	}
}

var (
	token  = regexp.MustCompile(`\x1b(\[[ -?]*[@-~]?|[\]PX^_][^\x07\x18\x1a\x1b]*|[ -/]*[0-~]?)|.`)
	hidden = regexp.MustCompile(`^[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}\x{feff}]`)
)

// strip shows a line in the plainest way, with the stored offset of each byte.
func strip(line string) (text string, offsets []int) {
	var states [][][]int
	var state [][]int
	for _, at := range token.FindAllStringIndex(line, -1) {
		switch found := line[at[0]:at[1]]; {
		case found == "\r", found == "\x1b[G", found == "\x1b[0G", found == "\x1b[1G":
			states, state = append(states, state), nil
		case found == "\b":
			state = state[:max(0, len(state)-1)]
		case !hidden.MatchString(found):
			state = append(state, at)
		}
	}
	for i, state := range append(states, state) {
		var stateText []byte
		var stateOffsets []int
		for _, at := range state {
			for offset := at[0]; offset < at[1]; offset++ {
				stateText, stateOffsets = append(stateText, line[offset]), append(stateOffsets, offset)
			}
		}
		if i == 0 || strings.Trim(string(stateText), " \t") != "" {
			text, offsets = string(stateText), stateOffsets
		}
	}
	return text, offsets
}

var fragments = []string{
	"a", "a", "b", "b", "A", "3", "m", "G", " ", "\t", "é", "✓", "a plain stretch of more than two words", "\n", "\n", "\r\n", "\r", "\b",
	"\x1b[31m", "\x1b[m", "\x1b[1G", "\x1b[K", "\x1b]8;;ab\x1b\\", "\x1b]", "\x1bP", "\x1b[", "\x1b(", "\x1b", "\a", "\x00", "\u009b", "\u202e", "\ufeff",
}

func FuzzAgreesWithStrippingFirst(f *testing.F) {
	for seed := range uint64(150) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 2))
		pick := func(count int, from []string) string {
			var picked strings.Builder
			for range count {
				picked.WriteString(from[random.IntN(len(from))])
			}
			return picked.String()
		}
		// One in ten has so many lines that the search gives up going by a rare byte.
		text, query := pick(cmp.Or(50*random.IntN(10), 10_000), fragments), pick(1+random.IntN(3), fragments[:12])
		requests := everyWay(query)
		patterns := []*regexp.Regexp{regexp.MustCompile(query), regexp.MustCompile("(?i)" + query), regexp.MustCompile(query)}

		want := make([][]string, len(requests))
		offset := 0
		for number, line := range strings.Split(text, "\n") {
			stripped, offsets := strip(line)
			for i, pattern := range patterns {
				if at := pattern.FindStringIndex(stripped); at != nil {
					start, end := offsets[at[0]], offsets[at[1]-1]+1
					want[i] = append(want[i], fmt.Sprint(len(want[i]), ": ", number+1, "@", offset+start, "+", end-start))
				}
			}
			offset += len(line) + 1
		}
		for i, request := range requests {
			request.PageSize = 1 + random.Int32N(500)
			expect.Equal(t, fmt.Sprint(request), allMatches(t, text, request), want[i])
		}
	})
}

func BenchmarkLiteral(b *testing.B) {
	for name, format := range map[string]string{
		"plain":    "12:%02d:%02d INFO compiled internal/package%d/source%d.go in %d ms\n",
		"coloured": "\x1b[2m12:%02d:%02d\x1b[0m \x1b[32mINFO\x1b[0m compiled \x1b[1;36minternal/package%d\x1b[0m/source%d.go in %d ms\n",
	} {
		var log strings.Builder
		for line := 0; log.Len() < 64<<20; line++ {
			fmt.Fprintf(&log, format, line/60%60, line%60, line%997, line, line%89)
		}
		content := io.NewSectionReader(strings.NewReader(log.String()), 0, int64(log.Len()))
		for _, query := range []string{"FAIL", "internal/package7:"} {
			b.Run(name+"/"+query, func(b *testing.B) {
				b.SetBytes(content.Size())
				for b.Loop() {
					_, err := search.Page(content, &pb.SearchOutputRequest{Query: query}, time.Now().Add(time.Hour))
					expect.NoError(b, err)
				}
			})
		}
	}
}
