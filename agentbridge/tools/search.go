package tools

import (
	"context"
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

const (
	maxMatches = 40
	matchRunes = maxResultBytes / maxMatches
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
		heading := fmt.Sprintf("id %s: %q %s", outputID(command.GetRowId(), command.GetCommandOutput()), command.GetCommandLine(), command.GetNotice())
		result.add(strings.TrimSpace(heading), command.GetMatches())
	}
	return result.end(input, page.GetNextPageToken()), err
}

type searchResult struct {
	lines []string
	found bool
}

func (r *searchResult) add(heading string, matches []*pb.Match) {
	r.lines = append(r.lines, heading)
	for _, match := range matches {
		r.lines = append(r.lines, fmt.Sprintf("line %d, byte %d: %.*s", match.GetLineNumber(), match.GetOffset(), matchRunes, match.GetText()))
		r.found = true
	}
}

func (r *searchResult) end(input searchInput, nextPage string) string {
	switch {
	case nextPage != "":
		r.lines = append(r.lines, "There is more to search, with the page "+nextPage)
	case !r.found && input.Page != "":
		r.lines = append(r.lines, "No further line matches.")
	case !r.found:
		r.lines = append(r.lines, "No line matches.")
	}
	return strings.Join(r.lines, "\n")
}
