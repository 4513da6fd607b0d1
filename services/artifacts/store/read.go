package store

import (
	"context"
	"io"
	"os"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// Content is one part of one generation, as long as it was when opened. Those
// bytes never change, so reading it holds no lock.
type Content struct {
	*io.SectionReader
	io.Closer
	// Complete is set if the output will not grow.
	Complete bool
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
		return nil, fault.NotFound.Because(reason.OutputPruned, "This output was deleted to free space.")
	case e.generation != artifact.GetGeneration():
		return nil, errGenerationGone
	case ends && !e.hasEnds():
		return nil, fault.NotFound.Because(reason.NoSuchPart, "Only an incomplete output has ends, and only if the agent gave them.")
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
