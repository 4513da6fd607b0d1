// Package search finds the lines of an output that match as they are shown, a page at a
// time and in constant memory.
package search

import (
	"io"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
)

const (
	// PageTimeout is how long a service lets a page take.
	PageTimeout = 2 * time.Second
	// MaxMatches is the most that a page holds.
	MaxMatches = 1000

	blockBytes = 256 << 10
)

// A cursor is where a search goes on.
type cursor struct {
	offset, line int64
	// count is how many lines have matched.
	count int64
	// midLine is set inside a line longer than a block, and matched once that line
	// has been counted.
	midLine, matched bool
	// sequence is the byte after the escape, inside an escape sequence too long to go back over.
	sequence byte
}

func (c cursor) token(generation int64) string {
	return paging.Token(generation, c.offset, c.line, c.count, c.midLine, c.matched, c.sequence)
}

func parseCursor(token string, generation, size int64) (cursor, error) {
	c, tokenGeneration := cursor{line: 1}, generation
	err := paging.Parse(token, &tokenGeneration, &c.offset, &c.line, &c.count, &c.midLine, &c.matched, &c.sequence)
	if err != nil || tokenGeneration != generation || c.offset < 0 || c.offset > size {
		return c, paging.ErrToken
	}
	return c, nil
}

// Page searches from the request's token until the page is full or the deadline
// has passed, and always makes some progress.
func Page(content *io.SectionReader, request *pb.SearchOutputRequest, deadline time.Time) (*pb.SearchOutputResponse, error) {
	s, err := newScanner(request)
	if err != nil {
		return nil, err
	}
	generation := request.GetCommandOutput().GetArtifact().GetGeneration()
	s.cursor, err = parseCursor(request.GetPageToken(), generation, content.Size())
	if err != nil {
		return nil, err
	}

	buffer := make([]byte, min(blockBytes, content.Size()-s.offset))
	for s.offset < content.Size() {
		block := buffer[:min(blockBytes, content.Size()-s.offset)]
		if n, err := content.ReadAt(block, s.offset); n < len(block) {
			return nil, err
		}
		before := s.cursor
		last := s.offset+int64(len(block)) == content.Size()
		endsLine := s.scan(block, last)
		if last && !endsLine { // The line may yet grow, so a later search reads it again.
			return &pb.SearchOutputResponse{Matches: s.matches, MatchCount: s.count, ResumeToken: before.token(generation)}, nil
		}
		if s.offset < content.Size() && (s.full() || time.Now().After(deadline)) {
			return &pb.SearchOutputResponse{Matches: s.matches, MatchCount: s.count, NextPageToken: s.token(generation)}, nil
		}
	}
	return &pb.SearchOutputResponse{Matches: s.matches, MatchCount: s.count, ResumeToken: s.token(generation)}, nil
}
