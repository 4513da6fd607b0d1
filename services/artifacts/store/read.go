package store

import (
	"context"
	"io"
	"os"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// Content is one part of one generation, as long as it was when opened. Those
// bytes never change, so reading it holds no lock.
type Content struct {
	*io.SectionReader
	io.Closer
	complete bool
}

// OpenContent opens the generation that an artifact names.
func (s *Store) OpenContent(ctx context.Context, sessionID string, artifact *pb.Artifact, part pb.OutputPart) (*Content, error) {
	key := &pb.OutputKey{SessionId: sessionID, RunId: artifact.GetRunId(), CommandId: artifact.GetCommandId()}
	defer s.lock(key.GetCommandId())()
	e, err := s.load(ctx, key)
	ends := part == pb.OutputPart_OUTPUT_PART_ENDS
	switch {
	case err != nil:
		return nil, err
	case e.file == "":
		return nil, errNotFound
	case e.pruned:
		return nil, fault.NotFound.Because("OUTPUT_PRUNED", "This output was deleted to free space.")
	case e.generation != artifact.GetGeneration():
		return nil, errGenerationGone
	case ends && !e.hasEnds():
		return nil, fault.NotFound.Because("NO_SUCH_PART", "Only an incomplete output has ends, and only if the agent gave them.")
	}

	var file *os.File
	var length *int64
	if ends && e.endsLength != nil {
		file, err = os.Open(s.path(e.file, endsExtension))
		length = e.endsLength
	} else {
		file, err = s.recoverFile(ctx, e)
		length = &e.length
	}
	if err != nil {
		return nil, err
	}
	return &Content{io.NewSectionReader(file, 0, *length), file, e.complete()}, nil
}

// Range reads at most length bytes.
func (c *Content) Range(offset, length int64) (*pb.ReadOutputResponse, error) {
	if offset > c.Size() {
		return nil, outOfRange(offset, c.Size())
	}
	data := make([]byte, min(length, c.Size()-offset))
	if n, err := c.ReadAt(data, offset); n < len(data) {
		return nil, err
	}
	response := &pb.ReadOutputResponse{Offset: offset, Data: data, AvailableBytes: c.Size(), Complete: c.complete}
	if next := offset + int64(len(data)); next < c.Size() || !c.complete {
		response.NextOffset = &next
	}
	return response, nil
}
