package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

const (
	maxListed  = 50
	maxMatches = 40
	idLength   = 8
)

func (s *Server) listOutputs(ctx context.Context, use use, _ struct{}) (string, error) {
	outputs, err := s.outputs(ctx, use, "", maxListed)
	var list strings.Builder
	for _, output := range outputs {
		fmt.Fprintln(&list, describe(output))
	}
	return list.String(), err
}

type readInput struct {
	ID             string
	Offset, Length int64
}

func (s *Server) readOutput(ctx context.Context, use use, input readInput) (string, error) {
	outputs, err := s.outputs(ctx, use, input.ID, 1)
	if err != nil {
		return "", err
	}
	artifact := outputs[0].GetArtifact()
	if input.Offset < 0 {
		input.Offset = max(0, artifact.GetByteLength()+input.Offset)
	}
	read, err := s.artifacts.ReadArtifact(ctx, &pb.ReadArtifactRequest{Read: &pb.ReadOutputRequest{
		AppSessionId: use.Run.SessionID(), CommandOutput: api.Pointer(artifact),
		Offset: input.Offset, Length: min(cmp.Or(input.Length, maxResultBytes), maxResultBytes),
	}})
	data := read.GetRange().GetData()
	return fmt.Sprintf("%s\nBytes %d to %d:\n%s", describe(outputs[0]), input.Offset, input.Offset+int64(len(data)), strings.ToValidUTF8(string(data), "\uFFFD")), err
}

type searchInput struct {
	ID, Query, Page string
	Regex           bool
	IgnoreCase      bool `json:"ignore_case"`
}

func (s *Server) searchOutput(ctx context.Context, use use, input searchInput) (string, error) {
	outputs, err := s.outputs(ctx, use, input.ID, 1)
	if err != nil {
		return "", err
	}
	searched, err := s.artifacts.SearchArtifact(ctx, &pb.SearchArtifactRequest{Search: &pb.SearchOutputRequest{
		AppSessionId: use.Run.SessionID(), CommandOutput: api.Pointer(outputs[0].GetArtifact()),
		Query: input.Query, Regex: input.Regex, IgnoreCase: input.IgnoreCase, PageSize: maxMatches, PageToken: input.Page,
	}})
	lines := []string{describe(outputs[0])}
	for _, match := range searched.GetPage().GetMatches() {
		lines = append(lines, fmt.Sprintf("line %d, byte %d: %.*s", match.GetLineNumber(), match.GetOffset(), maxResultBytes/maxMatches, match.GetText()))
	}
	if next := searched.GetPage().GetNextPageToken(); next != "" {
		lines = append(lines, "There is more to search, with the page "+next)
	} else if len(lines) == 1 {
		lines = append(lines, "No line matches.")
	}
	return strings.Join(lines, "\n"), err
}

// outputs returns at least one, or an error.
func (s *Server) outputs(ctx context.Context, use use, id string, limit int32) ([]*pb.TitledArtifact, error) {
	use.Run.AwaitOutputs(ctx) // The command in question has usually just ended.
	listed, err := s.artifacts.ListArtifacts(ctx, &pb.ListArtifactsRequest{SessionId: use.Run.SessionID(), IdPrefix: id, Limit: limit})
	switch {
	case err != nil, len(listed.GetArtifacts()) > 0:
		return listed.GetArtifacts(), err
	case id != "":
		return nil, fault.NotFound.New("This session has no output with the id %q.", id)
	default:
		return nil, fault.NotFound.New("No output is stored for this session.")
	}
}

func describe(output *pb.TitledArtifact) string {
	artifact := output.GetArtifact()
	state := "complete"
	if !artifact.GetComplete() {
		state = "still running"
	} else if artifact.GetSourceIncomplete() {
		state = "some bytes may be missing"
	}
	return fmt.Sprintf("id %.*s, %d bytes, %s: %q", idLength, artifact.GetCommandId(), artifact.GetByteLength(), state, output.GetTitle())
}
