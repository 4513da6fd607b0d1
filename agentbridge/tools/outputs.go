package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const (
	maxListed = 50
	idLength  = 8
	// storeTimeout bounds the wait for outbox, which stores nothing on a full disk.
	storeTimeout = 3 * time.Second
)

// An output is one that is stored, or that was imported with its row.
type output struct {
	title  string
	state  *pb.Artifact
	source *pb.CommandOutput
	rowID  string
}

func (s *Server) listOutputs(ctx context.Context, use use, _ struct{}) (string, error) {
	outputs, err := s.findOutputs(ctx, use, "", maxListed)
	var list strings.Builder
	for _, output := range outputs {
		fmt.Fprintln(&list, output.describe())
	}
	return list.String(), err
}

type readInput struct {
	ID             string
	Offset, Length int64
}

func (s *Server) readOutput(ctx context.Context, use use, input readInput) (string, error) {
	outputs, err := s.findOutputs(ctx, use, input.ID, 1)
	if err != nil {
		return "", err
	}
	output := outputs[0]
	if input.Offset < 0 {
		input.Offset = max(0, output.state.GetByteLength()+input.Offset)
	}
	read, err := s.outputs.ReadOutput(ctx, &pb.ReadOutputRequest{
		AppSessionId: use.Run.SessionID(), CommandOutput: output.source,
		Offset: input.Offset, Length: min(cmp.Or(input.Length, maxResultBytes), maxResultBytes),
	})
	data := read.GetData()
	return fmt.Sprintf("%s\nBytes %d to %d:\n%s", output.describe(), input.Offset, input.Offset+int64(len(data)), strings.ToValidUTF8(string(data), "\uFFFD")), err
}

// awaitOutputs waits until outbox knows of what has been printed, since the command in
// question has usually just ended.
func (s *Server) awaitOutputs(ctx context.Context, use use) {
	use.Run.AwaitOutputs(ctx)
	if s.Events == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	_, latest := s.Events.Numbers()
	_ = s.Events.AwaitStored(ctx, latest) // What outbox has is still worth reading.
}

// findOutputs returns at least one, or an error.
func (s *Server) findOutputs(ctx context.Context, use use, id string, limit int32) (outputs []output, _ error) {
	s.awaitOutputs(ctx, use)
	listed, err := s.artifacts.ListArtifacts(ctx, &pb.ListArtifactsRequest{SessionId: use.Run.SessionID(), IdPrefix: id, Limit: limit})
	for _, stored := range listed.GetArtifacts() {
		artifact := stored.GetArtifact()
		outputs = append(outputs, output{title: stored.GetTitle(), state: artifact, source: api.Pointer(artifact), rowID: artifact.GetCommandId()})
	}
	if err != nil || len(outputs) > 0 {
		return outputs, err
	}
	if id == "" {
		return nil, fault.NotFound.New("No output is stored for this session.")
	}

	got, err := s.timelines.GetRow(ctx, &pb.GetRowRequest{AppSessionId: use.Run.SessionID(), RowId: id})
	if err != nil && !fault.Has(err, reason.RowNotFound) {
		return nil, err
	}
	row := got.GetRow()
	if api.Source(row) == nil {
		return nil, fault.NotFound.New("This session has no output with the id %q.", id)
	}
	return []output{{title: row.GetCommand().GetCommandLine(), state: api.Readable(row).GetArtifact(), source: api.Source(row), rowID: id}}, nil
}

func (o output) describe() string {
	state := "complete"
	if !o.state.GetComplete() {
		state = "still running"
	} else if o.state.GetSourceIncomplete() {
		state = "some bytes may be missing"
	}
	return fmt.Sprintf("id %s, %d bytes, %s: %.200q", outputID(o.rowID, o.source), o.state.GetByteLength(), state, o.title)
}

// outputID is short for a stored output. An imported one is found only by its row's whole id.
func outputID(rowID string, source *pb.CommandOutput) string {
	if source.GetProtocolOutput() != nil {
		return rowID
	}
	return fmt.Sprintf("%.*s", idLength, rowID)
}
