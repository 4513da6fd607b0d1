// Package search finds the lines of an output that match, a page at a time and in
// constant memory.
package search

import (
	"bytes"
	"io"
	"strings"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
)

// PageTimeout is how long a service lets a page take.
const PageTimeout = 2 * time.Second

const (
	blockBytes = 256 << 10
	// overlapBytes is how far the pieces of a line longer than a block overlap. A
	// match that is no longer than this is found wherever it lies.
	overlapBytes = 8 << 10

	maxMatches   = 1000
	maxTextBytes = 2 << 10
)

// A cursor is where a search goes on.
type cursor struct {
	offset, line int64
	// midLine is set inside a line longer than a block, and matched once that line
	// has been reported.
	midLine, matched bool
}

// Page searches from the request's token until the page is full or the deadline
// has passed, and always makes some progress.
func Page(content *io.SectionReader, request *pb.SearchOutputRequest, deadline time.Time) (*pb.SearchOutputResponse, error) {
	find, err := compile(request)
	if err != nil {
		return nil, err
	}
	s := &scanner{cursor: cursor{line: 1}, find: find, pageSize: paging.Size(request.GetPageSize(), maxMatches)}
	generation := request.GetCommandOutput().GetArtifact().GetGeneration()
	tokenGeneration := generation
	err = paging.Parse(request.GetPageToken(), &tokenGeneration, &s.offset, &s.line, &s.midLine, &s.matched)
	if err != nil || tokenGeneration != generation || s.offset < 0 || s.offset > content.Size() {
		return nil, paging.ErrToken
	}

	buffer := make([]byte, blockBytes)
	for s.offset < content.Size() {
		block := buffer[:min(blockBytes, content.Size()-s.offset)]
		if n, err := content.ReadAt(block, s.offset); n < len(block) {
			return nil, err
		}
		before := s.cursor
		last := s.offset+int64(len(block)) == content.Size()
		endsLine := s.scan(block, last)
		if last && !endsLine { // The line may yet grow, so a later search reads it again.
			return &pb.SearchOutputResponse{Matches: s.matches, ResumeToken: before.token(generation)}, nil
		}
		if s.offset < content.Size() && (len(s.matches) == s.pageSize || time.Now().After(deadline)) {
			return &pb.SearchOutputResponse{Matches: s.matches, NextPageToken: s.token(generation)}, nil
		}
	}
	return &pb.SearchOutputResponse{Matches: s.matches, ResumeToken: s.token(generation)}, nil
}

func (c cursor) token(generation int64) string {
	return paging.Token(generation, c.offset, c.line, c.midLine, c.matched)
}

type scanner struct {
	cursor
	find     finder
	pageSize int
	matches  []*pb.Match
}

// scan moves the cursor into a block that starts at it, and reports whether a
// line ends there.
func (s *scanner) scan(block []byte, last bool) (endsLine bool) {
	end := bytes.LastIndexByte(block, '\n') + 1
	switch {
	case end == 0 && last && !s.midLine:
		s.scanLines(block)
	case end == 0:
		s.scanPiece(block, last)
	case s.midLine:
		s.scanPiece(block[:bytes.IndexByte(block, '\n')+1], true)
	default:
		s.scanLines(block[:end])
	}
	return end > 0
}

func (s *scanner) scanLines(lines []byte) {
	for len(lines) > 0 && len(s.matches) < s.pageSize {
		at := s.find(lines, false, false)
		if at < 0 {
			s.advance(lines)
			return
		}
		start, end := bytes.LastIndexByte(lines[:at], '\n')+1, len(lines)
		if i := bytes.IndexByte(lines[at:], '\n'); i >= 0 {
			end = at + i + 1
		}
		s.advance(lines[:start])
		s.report(lines[start:end], at-start, false)
		s.advance(lines[start:end])
		lines = lines[end:]
	}
}

// scanPiece handles part of a line that is longer than a block.
func (s *scanner) scanPiece(piece []byte, endsLine bool) {
	if !s.matched {
		if at := s.find(piece, s.midLine, !endsLine); at >= 0 {
			s.report(piece, at, true)
			s.matched = true
		}
	}
	s.midLine = !endsLine
	if endsLine {
		s.matched = false
		s.advance(piece)
	} else {
		s.offset += int64(len(piece) - overlapBytes)
	}
}

func (s *scanner) advance(passed []byte) {
	s.offset += int64(len(passed))
	s.line += int64(bytes.Count(passed, []byte{'\n'}))
}

// report takes a line that starts at the cursor.
func (s *scanner) report(line []byte, at int, partial bool) {
	text := withoutEnding(line)
	if len(text) > maxTextBytes {
		start := max(0, min(at-maxTextBytes/4, len(text)-maxTextBytes))
		text, partial = text[start:start+maxTextBytes], true
	}
	s.matches = append(s.matches, &pb.Match{
		Offset: s.offset + int64(at), LineNumber: s.line, Text: strings.ToValidUTF8(string(text), "\uFFFD"), Truncated: partial,
	})
}

func withoutEnding(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte{'\n'}), []byte{'\r'})
}
