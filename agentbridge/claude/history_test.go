package claude_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/agent/agenttest"
	"github.com/homebase/homebase/agentbridge/claude"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

// Whatever a transcript holds, its rows can be sent, their output can be read, and
// an index that grew with the file agrees with one that was made at once.
func FuzzTranscript(f *testing.F) {
	sample, err := os.ReadFile("testdata/transcript.jsonl")
	expect.NoError(f, err)
	f.Add(sample, []byte{}, uint16(300))
	f.Add(sample, []byte{0, 3, 1, 1, 8, 4, 2, 6, 5}, uint16(103))
	f.Add(bytes.ReplaceAll(sample, []byte(`"ls"`), []byte("\"\xff\"")), []byte{}, uint16(0))
	f.Add(bytes.ReplaceAll(sample, []byte(`{"lines"`), bytes.Repeat([]byte("["), 20_000)), []byte{}, uint16(0))
	target := &pb.AgentTarget{ProfileDirectory: f.TempDir(), Workspace: &pb.Workspace{Directory: "/p"}}
	path := filepath.Join(target.GetProfileDirectory(), "projects", "-p", "thread.jsonl")

	f.Fuzz(func(t *testing.T, script, order []byte, cut uint16) {
		if len(order) > 0 {
			script = bytes.Join(slices.Collect(agenttest.Lines(script, order)), []byte("\n"))
		}
		following := claude.NewHistory()
		expect.NoError(t, rig.WriteFile(path, string(script[:min(int(cut), len(script))])))
		readRows(t, following, target)
		expect.NoError(t, rig.WriteFile(path, string(script)))
		rows := readRows(t, claude.NewHistory(), target)
		expect.Equal(t, "rows of an index that grew", readRows(t, following, target), rows)
		if bytes.Equal(script, sample) {
			expect.Equal(t, "the sample is understood", len(rows) >= 10, true)
		}

		for _, row := range rows {
			if pointer := api.Source(row).GetProtocolOutput(); pointer != nil {
				output, err := following.OpenOutput(t.Context(), target, "thread", pointer)
				expect.NoError(t, err)
				length, err := io.Copy(io.Discard, output)
				expect.NoError(t, err)
				expect.NoError(t, output.Close())
				expect.Equal(t, "the length of an output", length, pointer.GetByteLength())
			}
		}
	})
}

func readRows(t *testing.T, history claude.History, target *pb.AgentTarget) (rows []*pb.Row) {
	reading := agent.NewReading(&pb.ReadConversationRequest{Target: target}, func(batch *pb.ReadConversationResponse) error {
		for _, saved := range batch.GetRows() {
			rows = append(rows, saved.GetRow())
		}
		_, err := proto.Marshal(batch)
		return err
	})
	if err := history.ReadConversation(t.Context(), target, "thread", reading); expect.Reason(nil, err) != "CONVERSATION_NOT_FOUND" {
		expect.NoError(t, err)
	}
	expect.NoError(t, reading.Flush())
	return rows
}
