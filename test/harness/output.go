package harness

import (
	"slices"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// Commands returns the timeline's command rows.
func (s *Session) Commands() []*pb.Row {
	s.m.t.Helper()
	return slices.DeleteFunc(s.Rows(), func(row *pb.Row) bool { return row.GetCommand() == nil })
}

// AwaitOutput returns the latest command's row once its output meets a condition.
func (s *Session) AwaitOutput(condition func(*pb.Artifact) bool) (row *pb.Row) {
	s.m.t.Helper()
	expect.Eventually(s.m.t, "a command's output", func() bool {
		if commands := s.Commands(); len(commands) > 0 {
			row = commands[len(commands)-1]
		}
		return condition(Artifact(row))
	})
	return row
}

// AtLeast is a condition for AwaitOutput.
func AtLeast(length int) func(*pb.Artifact) bool {
	return func(artifact *pb.Artifact) bool { return artifact.GetByteLength() >= int64(length) }
}

// Complete is a condition for AwaitOutput.
func Complete(artifact *pb.Artifact) bool { return artifact.GetComplete() }

// Artifact returns where a row's output is.
func Artifact(row *pb.Row) *pb.Artifact { return api.Output(row).GetArtifact() }

// Output reads all that is stored of a row's output.
func (s *Session) Output(row *pb.Row) string {
	s.m.t.Helper()
	return s.read(row, pb.OutputPart_OUTPUT_PART_UNSPECIFIED)
}

// Ends reads the agent's own head and tail of a row's output.
func (s *Session) Ends(row *pb.Row) string {
	s.m.t.Helper()
	return s.read(row, pb.OutputPart_OUTPUT_PART_ENDS)
}

func (s *Session) read(row *pb.Row, part pb.OutputPart) string {
	s.m.t.Helper()
	var content strings.Builder
	for {
		read, err := s.m.ReadOutput(s.m.Ctx, &pb.ReadOutputRequest{
			AppSessionId: s.ID, CommandOutput: api.Source(row), Offset: int64(content.Len()), Length: 256 << 10, Part: part,
		})
		expect.NoError(s.m.t, err)
		content.Write(read.GetData())
		if int64(content.Len()) == read.GetAvailableBytes() {
			return content.String()
		}
	}
}

// Gate returns shell words that wait until Open is called with the same name.
func Gate(name string) string { return "until test -e " + name + "; do sleep 0.05; done" }

// Open lets a command pass a Gate.
func (c *Client) Open(gate string) { c.Write(gate, "") }

// NumberedLines returns at least size bytes of lines that all differ.
func NumberedLines(size int) string {
	const first, lastDigit = "line 00000001 of a log that is rather long, as real logs are\n", len("line 0000000")
	var lines strings.Builder
	lines.Grow(size + len(first))
	// Counting in place, because fmt takes seconds for 50 MiB under the race detector.
	for line := []byte(first); lines.Len() < size; {
		lines.Write(line)
		digit := lastDigit
		for ; line[digit] == '9'; digit-- {
			line[digit] = '0'
		}
		line[digit]++
	}
	return lines.String()
}
