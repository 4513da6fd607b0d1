package output

import (
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestCurrentCommand(t *testing.T) {
	const open, done = pb.RowState_ROW_STATE_OPEN, pb.RowState_ROW_STATE_COMPLETED
	command := func(id string, state pb.RowState) *pb.Row {
		return &pb.Row{Id: id, State: state, Body: &pb.Row_Command{Command: new(pb.Command)}}
	}
	edit := &pb.Row{Id: "edit", State: open}
	for want, rows := range map[string][]*pb.Row{
		"":        {edit},
		"last":    {command("first", done), command("last", done), edit},
		"running": {command("first", done), command("running", open), command("announced", open), command("quick", done)},
	} {
		expect.Equal(t, "command", currentCommand(rows).GetId(), want)
	}
}

func TestGrepPrintsEachLineOnce(t *testing.T) {
	g := &grepper{request: new(pb.SearchOutputRequest), seed: maphash.MakeSeed(), printed: map[uint64]int{}}
	for _, c := range []struct {
		replaced bool
		line     int64
		text     string
		isNew    bool
	}{
		{false, 1, "FAIL", true},
		{false, 1, "FAIL, and the rest of the line", false},
		{false, 2, "FAIL", true},
		{true, 1, "FAIL at the start, which was missed", true},
		{false, 2, "FAIL", false},
		{false, 3, "FAIL", false},
		{false, 4, "FAIL", true},
	} {
		if c.replaced {
			g.startOver()
		}
		expect.Equal(t, fmt.Sprint(c), g.isNew(&pb.Match{LineNumber: c.line, Text: c.text}, new(pb.Artifact)), c.isNew)
	}
}

func TestTakingBackSparesWhatOthersWrote(t *testing.T) {
	for _, c := range []struct {
		others, want string
		taken        bool
	}{
		{"", "before again", true},
		{"theirs ", "before ours theirs again", false},
	} {
		file, err := os.Create(filepath.Join(t.TempDir(), "log"))
		expect.NoError(t, err)
		t.Cleanup(func() { _ = file.Close() })
		fmt.Fprint(file, "before ")
		output := asOutputFile(file)
		fmt.Fprint(file, "ours "+c.others)
		taken, err := output.takeBack(int64(len("ours ")))
		expect.NoError(t, err)
		fmt.Fprint(file, "again")

		written, err := os.ReadFile(file.Name())
		expect.NoError(t, err)
		expect.Equal(t, "taken", taken, c.taken)
		expect.Equal(t, "file", string(written), c.want)
	}
}
