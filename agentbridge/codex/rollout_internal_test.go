package codex

import (
	"fmt"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestACommandsResultsInARollout(t *testing.T) {
	const running = "Chunk ID: 1\nWall time: 0.2 seconds\nProcess running with session ID 7\nOriginal token count: 1\nOutput:\na"
	for want, results := range map[string][]string{
		`completed 0 "a\n" false`:     {`{"output":"a\n","metadata":{"exit_code":0}}`},
		`failed -1 "Output:\n" false`: {"Exit code: -1\nWall time: 1 seconds\nOutput:\nOutput:\n"},
		`inProgress none "a" false`:   {running},
		`failed 2 "aab" false`:        {running, running, "Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nb"},
		`completed 0 "a" false`:       {running, "write_stdin failed", "Process exited with code 0\nOutput:\n"},
		`interrupted none "" false`:   {"Wall time: 1 seconds\naborted by user"},
		`declined none "" false`:      {"exec command rejected by user"},
		`failed none "no bash" false`: {"no bash"},

		`completed 0 "rejected by user" false`:                 {"Exit code: 0\nOutput:\nrejected by user"},
		`completed 0 "1…9 tokens truncated…2" true`:            {"Exit code: 0\nTotal output lines: 9\nOutput:\n1…9 tokens truncated…2"},
		`completed 0 "1\n[... omitted 8 of 9 lines ...]" true`: {`{"output":"Total output lines: 9\n\n1\n[... omitted 8 of 9 lines ...]","metadata":{"exit_code":0}}`},
	} {
		it := savedItem{item: item{Type: "commandExecution"}}
		for _, result := range results {
			it.answer(result)
		}
		printed, _ := it.output()
		code := "none"
		if it.ExitCode != nil {
			code = fmt.Sprint(*it.ExitCode)
		}
		expect.Equal(t, results[0], fmt.Sprintf("%s %s %q %t", it.Status, code, printed, it.cut), want)
	}
}

func TestATurnThatARolloutLacksSaysSo(t *testing.T) {
	file := newRollout()
	file.add(rolloutLine{Payload: rolloutPayload{Type: "user_message", Message: "another"}}, 0)
	turn := savedTurn{ID: "turn", Items: []savedItem{{item: item{Type: "userMessage", Content: []byte(`[{"text":"this"}]`)}}}}
	file.complete(&turn)
	expect.Equal(t, "its last row", turn.Items[len(turn.Items)-1].row.GetNotice().GetText(), missingNotice)
}
