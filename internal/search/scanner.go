package search

import (
	"bytes"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/ansi"
	"github.com/homebase/homebase/internal/paging"
)

const (
	// overlapBytes is how far the pieces of a line longer than a block overlap. A
	// match that spans no more stored bytes than this is found wherever it lies.
	overlapBytes = 8 << 10
	maxTextBytes = 2 << 10
	// candidateSpacing is how far apart lines must be for showing each alone to pay.
	candidateSpacing = 1 << 10
	retryBytes       = 64 * blockBytes
)

var newline = []byte{'\n'}

// A scanner moves a cursor through blocks of stored bytes, and gathers a page of matches.
type scanner struct {
	cursor
	find     finder
	renderer ansi.Renderer
	// required has bytes that are in every stored line that matches, and rare is the one
	// that the output seems to have least of. If that proves common, another is chosen
	// once the cursor has come to retryAt.
	required []byte
	rare     *byte
	retryAt  int64

	firstIndex int64
	pageSize   int
	matches    []*pb.Match
}

func newScanner(request *pb.SearchOutputRequest) (*scanner, error) {
	find, err := compile(request)
	s := &scanner{find: find, firstIndex: request.GetFirstIndex(), pageSize: paging.Size(request.GetPageSize(), MaxMatches)}
	if isExact(request) {
		s.required = []byte(request.GetQuery())
	}
	return s, err
}

func (s *scanner) full() bool { return len(s.matches) == s.pageSize }

// scan moves the cursor into a block that starts at it, and reports whether a
// line ends there.
func (s *scanner) scan(block []byte, last bool) (endsLine bool) {
	if s.sequence != 0 {
		copy(block, []byte{'\x1b', s.sequence}) // These two bytes are hidden in any case.
		s.sequence = 0
	}
	first := bytes.IndexByte(block, '\n')
	switch {
	case first < 0:
		s.scanPiece(block, last)
	case s.midLine:
		s.scanPiece(block[:first+1], true)
	default:
		s.scanLines(s.scanCandidates(block[:bytes.LastIndexByte(block, '\n')+1]))
	}
	return first >= 0
}

// scanCandidates looks only at the lines that have the query's rarest byte, since showing
// a line never adds one. If those are many, it returns the lines that it has left.
func (s *scanner) scanCandidates(lines []byte) (rest []byte) {
	if len(s.required) == 0 || s.offset < s.retryAt {
		return lines
	}
	if s.rare == nil {
		index, _ := rarest(s.required, lines[:min(len(lines), sampleBytes)])
		s.rare = &s.required[index]
	}
	for range blockBytes / candidateSpacing {
		at := bytes.IndexByte(lines, *s.rare)
		if at < 0 {
			s.advance(lines)
			return nil
		}
		start, end := ansi.LineAround(lines, at)
		s.advance(lines[:start])
		s.scanLines(lines[start:end])
		if s.full() {
			return nil
		}
		lines = lines[end:]
	}
	s.rare, s.retryAt = nil, s.offset+retryBytes
	return lines
}

// scanLines searches whole lines.
func (s *scanner) scanLines(stored []byte) {
	shown := s.renderer.Lines(stored)
	for len(shown) > 0 && !s.full() {
		from, to := s.find(shown, false, false)
		if from < 0 {
			s.advance(stored)
			return
		}
		start, end := ansi.LineAround(shown, from)
		storedStart, storedEnd := start, end
		if len(stored) != len(shown) {
			storedStart, storedEnd = nthLine(stored, bytes.Count(shown[:start], newline))
		}
		s.advance(stored[:storedStart])
		s.report(stored[storedStart:storedEnd], from-start, to-start, false)
		s.advance(stored[storedStart:storedEnd])
		shown, stored = shown[end:], stored[storedEnd:]
	}
}

// nthLine returns the bounds of a line, counting from 0.
func nthLine(lines []byte, n int) (start, end int) {
	for range n {
		start += bytes.IndexByte(lines[start:], '\n') + 1
	}
	return ansi.LineAround(lines, start)
}

// scanPiece handles a last line that has no ending, or part of one that is longer than a block.
func (s *scanner) scanPiece(piece []byte, endsLine bool) {
	line := s.renderer.Line(piece)
	if line.Start > 0 && !endsLine {
		// Only the last state can be shown, and the next block tells whether this one is.
		s.offset += int64(line.Start)
		s.midLine = s.matched
		return
	}
	if !s.matched {
		// Text that is further from a cut than this is not in the piece on its other side.
		const reach = overlapBytes / 2
		first, end := line.Span(0, len(line.Text))
		cutAtStart := s.midLine && line.Start == 0 && (first < reach || len(line.Text) == 0)
		cutAtEnd := !endsLine && (end > len(piece)-reach || len(line.Text) == 0)
		if from, to := s.find(line.Text, cutAtStart, cutAtEnd); from >= 0 {
			s.report(piece, from, to, s.midLine && line.Start == 0 || !endsLine)
			s.matched = true
		}
	}
	s.midLine = !endsLine
	if endsLine {
		s.matched = false
		s.advance(piece)
		return
	}
	cut := len(piece) - overlapBytes
	next := ansi.Unended(piece[:cut])
	if cut-next > overlapBytes {
		s.sequence, next = piece[next+1], cut-2
	}
	s.offset += int64(next)
}

func (s *scanner) advance(passed []byte) {
	s.offset += int64(len(passed))
	s.line += int64(bytes.Count(passed, newline))
}

// report takes a stored line that starts at the cursor, and the bounds of a match in its shown text.
func (s *scanner) report(stored []byte, from, to int, partial bool) {
	index := s.count
	s.count++
	if index < s.firstIndex {
		return
	}
	line := s.renderer.Line(stored)
	text := line.Text
	if len(text) > maxTextBytes {
		start := max(0, min(from-maxTextBytes/4, len(text)-maxTextBytes))
		text, partial = text[start:start+maxTextBytes], true
	}
	start, end := line.Span(from, to)
	s.matches = append(s.matches, &pb.Match{
		Index: index, Offset: s.offset + int64(start), ByteLength: int64(end - start), LineNumber: s.line,
		Text: ansi.Decode(text), Truncated: partial,
	})
}
