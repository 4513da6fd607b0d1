package agent_test

import (
	"strconv"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/test/expect"
)

func TestResultTextOfBlocks(t *testing.T) {
	blocks := `[{"type": "text", "text": "{\"result\": \"one\"}"}, {"type": "tool_reference", "tool_name": "Read"}, {"type": "hologram"}]`
	expect.Equal(t, "text", agent.ResultText([]byte(blocks)), "one\nRead\n[hologram]")
}

func TestResultTextTakesOffEnvelopes(t *testing.T) {
	wrap := func(text string, times int) string {
		for range times {
			text = `{"result":` + strconv.Quote(text) + `}`
		}
		return text
	}
	for text, want := range map[string]string{
		`plain`:                             `plain`,
		`"quoted"`:                          `"quoted"`,
		`{"output": "out", "metadata": {}}`: `out`,
		`{"content": [{"type": "text", "text": "a"}, {"type": "image"}], "isError": false}`: "a\n[image]",
		`{"result": {"stdout": "out\n", "stderr": "err\n", "exit_code": 0}}`:                "out\nerr",
		`{"result": {"output": "out", "wall_time_seconds": 1.5, "exit_code": 2}}`:           "out\n{\"exit_code\":2}",
		`{"stdout": "{\"result\": 1}"}`:                                                     `{"result": 1}`,
		`{"result": {"output": "data"}}`:                                                    `{"output": "data"}`,
		`{"result": [{"type": "cat", "name": "Tom"}]}`:                                      `[{"type": "cat", "name": "Tom"}]`,
		`{"text": "a note", "author": "someone"}`:                                           `{"text": "a note", "author": "someone"}`,
		`{"content": "denied", "isError": true}`:                                            "denied\n{\"isError\":true}",
		`{"result": null}`:                                                                  "null",
		wrap("core", 6):                                                                     "core",
		wrap("core", 7):                                                                     wrap("core", 1),
	} {
		expect.Equal(t, text, agent.ResultText([]byte(strconv.Quote(text))), want)
	}
}
