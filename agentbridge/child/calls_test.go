package child_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/internal/proc"
	"github.com/homebase/homebase/test/expect"
)

func TestACallGetsALastReplyAndThenTheExit(t *testing.T) {
	launcher, err := child.NewLauncher(t.TempDir(), func() {})
	expect.NoError(t, err)
	defer launcher.Close()
	process, err := launcher.Start(child.Program{Title: "Sample", Name: "sh"}, nil, nil, "-c", `read -r id; echo "$id"; exit 3`)
	expect.NoError(t, err)
	go func() {
		for line := range process.Lines() {
			var id string
			err := json.Unmarshal(line, &id)
			process.Reply(id, json.RawMessage("true"), err)
		}
	}()
	bareID := func(id string) any { return id }

	result, err := process.Call(t.Context(), bareID)
	expect.NoError(t, err)
	expect.Equal(t, "result", string(result), "true")
	for range 2 { // The second begins after the exit for certain.
		expect.Equal(t, "reason", expect.Reason(process.Call(t.Context(), bareID)), "AGENT_EXITED")
	}
}

func TestAStartThatCannotBeRecordedLeavesNoFileOpen(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // A finalizer would hide the leak.
	parent := filepath.Join(t.TempDir(), "data")
	launcher, err := child.NewLauncher(filepath.Join(parent, "agents"), func() {})
	expect.NoError(t, err)
	defer launcher.Close()
	expect.NoError(t, os.RemoveAll(parent))

	openAfterStart := func() int {
		_, err := launcher.Start(child.Program{Name: "sh"}, nil, nil)
		expect.Equal(t, "it is not recorded", errors.Is(err, proc.ErrNotRecorded), true)
		open, err := os.ReadDir("/dev/fd")
		expect.NoError(t, err)
		return len(open)
	}
	first := openAfterStart()
	expect.Equal(t, "more files are open", openAfterStart() > first, false)
}
