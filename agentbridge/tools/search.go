package tools

import (
	"context"
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

const (
	maxMatches = 40
	// headingRunes leaves room for the matches even if each is of another command.
	headingRunes = 60
	// endBytes is kept for a result's last line.
	endBytes = 512
)

type searchInput struct {
	ID, Query, Page string
	Regex           bool
	IgnoreCase      bool `json:"ignore_case"`
}

func (s *Server) searchOutput(ctx context.Context, use use, input searchInput) (string, error) {
	if input.ID == "" {
		return s.searchCommands(ctx, use, input)
	}
	outputs, err := s.findOutputs(ctx, use, input.ID, 1)
	if err != nil {
		return "", err
	}
	page, err := s.outputs.SearchOutput(ctx, &pb.SearchOutputRequest{
		AppSessionId: use.Run.SessionID(), CommandOutput: outputs[0].source,
		Query: input.Query, Regex: input.Regex, IgnoreCase: input.IgnoreCase, PageSize: maxMatches, PageToken: input.Page,
	})
	var result searchResult
	result.add(outputs[0].describe(), page.GetMatches())
	return result.end(input, page.GetNextPageToken()), err
}

func (s *Server) searchCommands(ctx context.Context, use use, input searchInput) (string, error) {
	s.awaitOutputs(ctx, use)
	page, err := s.outputs.SearchCommands(ctx, &pb.SearchCommandsRequest{
		AppSessionId: use.Run.SessionID(),
		Query:        input.Query, Regex: input.Regex, IgnoreCase: input.IgnoreCase, PageSize: maxMatches, PageToken: input.Page,
	})
	var result searchResult
	for _, command := range page.GetCommands() {
		heading := fmt.Sprintf("id %s: %.*q %s", outputID(command.GetRowId(), command.GetCommandOutput()), headingRunes, command.GetCommandLine(), command.GetNotice())
		result.add(strings.TrimSpace(heading), command.GetMatches())
	}
	return result.end(input, page.GetNextPageToken()), err
}

type searchResult struct {
	lines []string
	// matches are the indexes of the lines that are not headings.
	matches      []int
	headingBytes int
}

func (r *searchResult) add(heading string, matches []*pb.Match) {
	r.lines = append(r.lines, heading)
	r.headingBytes += len(heading) + 1
	for _, match := range matches {
		r.matches = append(r.matches, len(r.lines))
		r.lines = append(r.lines, fmt.Sprintf("line %d, byte %d: %s", match.GetLineNumber(), match.GetOffset(), match.GetText()))
	}
}

// shorten shares among the matches the room that the headings leave, since an agent
// would drop whole matches from a longer result.
func (r *searchResult) shorten() {
	const leastBytes = 100
	for _, i := range r.matches {
		limit := max(leastBytes, (maxResultBytes-endBytes-r.headingBytes)/len(r.matches)-1)
		if line := r.lines[i]; len(line) > limit {
			r.lines[i] = strings.ToValidUTF8(line[:limit], "")
		}
	}
}

func (r *searchResult) end(input searchInput, nextPage string) string {
	r.shorten()
	switch {
	case nextPage != "":
		r.lines = append(r.lines, "There is more to search, with the page "+nextPage)
	case len(r.matches) == 0 && input.Page != "":
		r.lines = append(r.lines, "No further line matches.")
	case len(r.matches) == 0:
		r.lines = append(r.lines, "No line matches.")
	}
	return strings.Join(r.lines, "\n")
}
