package codex

import (
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestItemRows(t *testing.T) {
	tool := func(name, input, result string) *pb.Row {
		return agent.ToolRow(&pb.ToolCall{Name: name, Input: input, Result: result})
	}
	edit := func(file *pb.FileDiff) *pb.Row {
		return agent.FileChangeRow(&pb.FileChange{Files: []*pb.FileDiff{file}})
	}
	for _, c := range []struct {
		item string
		want *pb.Row
	}{
		{`{"type":"userMessage","content":[{"type":"text","text":"Look"},{"type":"localImage"},{"type":"skill"}]}`, agent.UserRow("Look\n[image]", false)},
		{`{"type":"agentMessage","text":"Hi"}`, agent.MessageRow("Hi")},
		{`{"type":"agentMessage","questions":[{"title":"Which?","options":["A","B"]}]}`, agent.MessageRow("Which?\n- A\n- B")},
		{`{"type":"agentMessage","text":"Which?","questions":[{"title":"Which?"}]}`, agent.MessageRow("Which?")},
		{`{"type":"plan","text":"One"}`, agent.MessageRow("One")},
		{`{"type":"reasoning","summary":["A","B"],"content":["C"]}`, agent.ReasoningRow("A\n\nB")},
		{`{"type":"reasoning","summary":[],"content":["C"]}`, agent.ReasoningRow("C")},
		{`{"type":"reasoning"}`, nil},
		{`{"type":"hookPrompt"}`, nil},
		{`{"type":"contextCompaction"}`, agent.NoticeRow(agent.Compacted)},
		{
			`{"type":"commandExecution","status":"declined","command":"/bin/sh -c 'ls -l'","cwd":"/p"}`,
			agent.CommandRow(&pb.Command{CommandLine: "ls -l", Directory: "/p"}),
		},
		{
			`{"type":"fileChange","changes":[{"path":"/a","diff":"x\n","kind":{"type":"add"}}]}`,
			edit(&pb.FileDiff{Path: "/a", Kind: pb.FileChangeKind_FILE_CHANGE_KIND_ADD, Diff: "@@ -0,0 +1,1 @@\n+x\n"}),
		},
		{
			`{"type":"fileChange","changes":[{"path":"/a","diff":"x\n","kind":{"type":"delete"}}]}`,
			edit(&pb.FileDiff{Path: "/a", Kind: pb.FileChangeKind_FILE_CHANGE_KIND_DELETE, Diff: "@@ -1,1 +0,0 @@\n-x\n"}),
		},
		{
			`{"type":"fileChange","changes":[{"path":"/a","diff":"d","kind":{"type":"update","move_path":"/b"}}]}`,
			edit(&pb.FileDiff{Path: "/a", Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE, Diff: "d", MovedTo: "/b"}),
		},
		{`{"type":"mcpToolCall","server":"s","tool":"t","arguments":{"a":1},"result":{"content":[{"type":"text","text":"ok"}]}}`, tool("s/t", `{"a":1}`, "ok")},
		{`{"type":"mcpToolCall","server":"s","tool":"t","arguments":{},"error":{"message":"No"}}`, tool("s/t", `{}`, "No")},
		{`{"type":"dynamicToolCall","tool":"t","arguments":{},"contentItems":[{"text":"ok"}]}`, tool("t", `{}`, "ok")},
		{`{"type":"webSearch","query":"go"}`, tool("web_search", `{"query":"go"}`, "")},
		{`{"type":"webSearch","action":{"type":"findInPage","url":"u","pattern":"p"}}`, tool("web_search", `{"url":"u","pattern":"p"}`, "")},
		{`{"type":"mcpToolCall","tool":"t","arguments":{},"result":{"content":[],"structuredContent":{"a":1}}}`, tool("t", `{}`, `{"a":1}`)},
		{`{"type":"mcpToolCall","tool":"t","arguments":{},"result":{"content":[],"structuredContent":null}}`, tool("t", `{}`, "")},
		{`{"type":"sleep","durationMs":90000}`, tool("sleep", `{"duration":"1m30s"}`, "")},
		{
			`{"type":"imageGeneration","status":"completed","result":"AAAA","revisedPrompt":"A cat","savedPath":"/a.png"}`,
			agent.ToolRow(&pb.ToolCall{Name: "generate_image", Input: `{"prompt":"A cat"}`, Result: "Saved to /a.png", ImagePath: "/a.png"}),
		},
		{
			`{"type":"imageGeneration","status":"completed","fileId":"f"}`,
			tool("generate_image", `{"prompt":""}`, "Codex did not save the image on this computer."),
		},
		{
			`{"type":"imageGeneration","status":"failed","failure":{"type":"usageLimitExceeded"}}`,
			tool("generate_image", `{"prompt":""}`, "The plan's limit on images is reached."),
		},
		{`{"type":"novel"}`, agent.UnknownRow("novel", []byte(`{"type":"novel"}`))},
	} {
		expect.Equal(t, c.item, decode[savedItem](t, c.item).savedRow(false, new(pb.ProtocolOutput)), c.want)
	}
}

func TestSavedOutputIsCompleteOnlyIfNothingWasCut(t *testing.T) {
	for name, c := range map[string]struct {
		output   *string
		exitCode *int32
		want     bool
	}{
		"whole":            {new("hi\n"), new(int32(1)), true},
		"silent":           {nil, new(int32(0)), true},
		"no exit":          {new("hi\n"), nil, false},
		"cut when saved":   {new("a" + persistenceMarker + "b"), new(int32(0)), false},
		"cut while it ran": {new("a\n... 5 bytes omitted ...\nb"), new(int32(0)), false},
	} {
		source := new(pb.ProtocolOutput)
		item{Type: "commandExecution", AggregatedOutput: c.output, ExitCode: c.exitCode}.savedRow(false, source)
		expect.Equal(t, name, source.GetCapturedComplete(), c.want)
	}
}

func TestOnlyTheSystemsShellIsTakenOffACommand(t *testing.T) {
	expect.Equal(t, "bash", script(`/bin/bash -lc 'echo "a b"'`), `echo "a b"`)
	expect.Equal(t, "Homebrew's zsh", script(`/opt/homebrew/bin/zsh -c ls`), "ls")
	for _, kept := range []string{`./bash -c ls`, `/tmp/sh -c ls`, `/bin/python -c ls`, `/bin/sh -c ls more`, `/bin/sh -x ls`, `/bin/sh -c 'ls`} {
		expect.Equal(t, "command", script(kept), kept)
	}
}
