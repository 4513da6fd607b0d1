package child_test

import (
	"encoding/json"
	"testing"

	"github.com/homebase/homebase/agentbridge/child"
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
