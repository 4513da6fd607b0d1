package conformance_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

const oldConversation = "0199f0a0-0000-7000-8000-000000000001"

var longAgo = time.Date(2025, 10, 17, 5, 0, 0, 0, time.UTC)

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

func rolloutPath(m *harness.Mesh, threadID string) string {
	return filepath.Join(m.Home, ".codex/sessions/2025/10/17/rollout-2025-10-17T05-00-00-"+threadID+".jsonl")
}

// oldRollout has turns as Codex 0.47, 0.98 and 0.128 save them.
func oldRollout(project string) string {
	var lines []string
	add := func(kind, format string, args ...any) {
		at := longAgo.Add(time.Duration(len(lines)) * time.Second).Format(time.RFC3339)
		lines = append(lines, fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`, at, kind, fmt.Sprintf(format, args...)))
	}
	say := func(event, text string) { add("event_msg", `"type":%q,"message":%s,"text":%[2]s`, event, quote(text)) }
	call := func(name, arguments, output string) {
		id := fmt.Sprint("call", len(lines))
		add("response_item", `"type":"function_call","name":%q,"arguments":%s,"call_id":%q`, name, quote(arguments), id)
		add("response_item", `"type":"function_call_output","call_id":%q,"output":%s`, id, quote(output))
	}
	add("session_meta", `"id":%q,"timestamp":%q,"cwd":%q,"originator":"codex_cli_rs","cli_version":"0.47.0","source":"cli"`,
		oldConversation, longAgo.Format(time.RFC3339), project)
	say("user_message", "# Context from my IDE setup:\n\n## Active file: a.go\n\n## My request:\nfix it\n")
	say("agent_reasoning", "Look.")
	say("agent_reasoning", "Closely.")
	call("shell", `{"command":["bash","-lc","cat a.go"]}`, `{"output":"one\n","metadata":{"exit_code":0}}`)
	lines = append(lines, `{"timestamp":"torn`)
	say("agent_reasoning", "Edit.")
	call("shell", `{"command":["apply_patch","*** Begin Patch\n*** Add File: b\n+b\n*** End Patch"]}`, `{"output":"Success.","metadata":{"exit_code":0}}`)
	call("update_plan", `{"plan":[]}`, "Plan updated")
	say("agent_message", "Fixed.")

	say("user_message", "again")
	call("shell", `{"command":["undone"]}`, "aborted")
	add("event_msg", `"type":"thread_rolled_back","num_turns":1`)
	say("user_message", "again")
	call("shell_command", `{"command":"make"}`, "Exit code: 2\nWall time: 1 seconds\nOutput:\n1…9 tokens truncated…2")
	call("shell", `{"command":["rm","a b"]}`, "exec command rejected by user")
	add("event_msg", `"type":"turn_aborted","reason":"interrupted"`)

	add("event_msg", `"type":"task_started","turn_id":"third"`)
	say("user_message", "test it")
	call("exec_command", `{"cmd":"go test"}`, "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nfirst ")
	say("agent_message", "Waiting.")
	call("write_stdin", `{"session_id":7,"chars":""}`, "Wall time: 1 seconds\nProcess exited with code 0\nOutput:\nlast")
	add("response_item", `"type":"custom_tool_call","call_id":"listed","name":"apply_patch","input":"*** Begin Patch\n*** Delete File: b\n*** End Patch"`)
	add("event_msg", `"type":"patch_apply_end","call_id":"listed","turn_id":"third","stdout":"","stderr":"","success":true,"status":"completed",`+
		`"changes":{"b":{"type":"delete","content":"b"}}`)
	say("agent_message", "Passed.")
	add("response_item", `"type":"message","role":"user","content":[{"type":"input_text","text":%s}]`,
		quote("<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 0\nDuration: 0 seconds\nOutput:\na.go\n</result>\n</user_shell_command>"))
	add("event_msg", `"type":"task_complete","turn_id":"third"`)
	return strings.Join(lines, "\n") + "\n"
}

func TestImportOfAnOlderCodex(t *testing.T) {
	m := harness.Start(t)
	m.Write(rolloutPath(m, oldConversation), oldRollout(m.Project))
	expect.Equal(t, "title", m.Importable()[0].GetTitle(), "fix it")
	s := m.Import(pb.Agent_AGENT_CODEX, oldConversation)
	expect.Contains(t, "the first row", s.Outline()[0], "notice An older Codex saved this conversation. It kept only")
	imported := []string{
		"user fix it", "reasoning Look.\n\nClosely.", "command cat a.go → 0", "reasoning Edit.", "edit", "tool Plan updated", "agent Fixed.",
		"user again", "command(FAILED) make → 2", "command(DENIED) rm 'a b'", "end STOPPED",
		"user test it", "command go test → 0", "agent Waiting.", "edit", "agent Passed.", "command ls → 0",
	}
	expect.Equal(t, "timeline", s.Outline()[1:], imported)
	expect.Equal(t, "the first prompt's time", s.Rows()[1].GetCreatedAt().AsTime(), longAgo.Add(time.Second))
	for command, want := range map[string][]any{
		"cat a.go": {"one\n", true}, "make": {"1…9 tokens truncated…2", false}, "go test": {"first last", true}, "ls": {"a.go", true},
	} {
		row := commandRow(t, s, command)
		expect.Equal(t, command, []any{s.Output(row), api.Source(row).GetProtocolOutput().GetCapturedComplete()}, want)
	}
	read := &pb.ReadOutputRequest{AppSessionId: s.ID, CommandOutput: api.Source(commandRow(t, s, "make")), Length: 1}
	read.GetCommandOutput().GetProtocolOutput().ItemId += "0"
	expectGone(t, m, pb.Agent_AGENT_CODEX, read)

	imported = append(imported, "user "+s.Play(), "agent Done.")
	m.Import(pb.Agent_AGENT_CODEX, oldConversation)
	expect.Equal(t, "once continued and imported again", said(s)[1:], imported)

	m.MustCLI("down")
	m.AwaitNoProcesses()
	migrated := m.Run(m.Command(m.Ctx, m.Env[harness.AgentVariable(pb.Agent_AGENT_CODEX)], "migrate-rollouts", "--apply"))
	expect.Contains(t, "Codex's conversion", migrated.Stdout+migrated.Stderr, "1 migrated")
	m.Up()
	expect.Equal(t, "an output that has moved", s.Output(commandRow(t, s, "go test")), "first last")
	expect.Equal(t, "deleting", expect.Reason(m.DeleteSession(m.Ctx, &pb.DeleteSessionRequest{AppSessionId: s.ID})), "")
	expect.Equal(t, "once converted", said(m.Import(pb.Agent_AGENT_CODEX, oldConversation))[1:], imported)
}

func TestImportOfAnOlderClaude(t *testing.T) {
	m := harness.Start(t)
	var lines []string
	add := func(role, id, parent, content string) {
		lines = append(lines, fmt.Sprintf(`{"type":%q,"uuid":%q,"parentUuid":%q,"isSidechain":%t,"cwd":%q,"timestamp":%q,"message":{"content":%s}}`,
			role, id, parent, id[0] == 's', m.Project, longAgo.Format(time.RFC3339), content))
	}
	task := func(id, prompt string) string {
		return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Task","input":{"description":"Help","prompt":%q}}`, id, prompt)
	}
	result := func(id string) string {
		return fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":"inside"}]`, id)
	}
	add("user", "s0", "", `"Warmup"`)
	add("user", "m1", "", `[{"type":"image"},{"type":"text","text":"<ide_opened_file>a.go is open.</ide_opened_file>\nfix it"}]`)
	add("assistant", "m2", "m1", "["+task("a", "look")+","+task("b", "count")+","+task("c", "lost")+"]")
	add("user", "sb1", "", `"count"`)
	add("user", "sa1", "", `"look"`)
	add("assistant", "sa2", "sa1", `[{"type":"tool_use","id":"ls","name":"Bash","input":{"command":"ls"}}]`)
	add("assistant", "sb2", "sb1", `"Three."`)
	add("user", "sa3", "sa2", result("ls"))
	add("assistant", "sa4", "sa3", `"Found it."`)
	add("user", "m3", "m2", result("a"))
	add("user", "m4", "m3", result("b"))
	add("user", "m5", "m4", result("c"))
	add("assistant", "m6", "m5", "["+task("d", "apart")+"]")
	add("user", "m7", "m6", result("d")+`},"toolUseResult":{"agentId":"beside"`)
	add("assistant", "m8", "m7", `[{"type":"thinking","thinking":"Fixed.","signature":"Eg0KC0IJbmFycmF0aW9u"}]`) // Narration.
	for _, link := range [][3]string{{"m9", "m8", "sdk-cli"}, {"m10", "m9", "cli"}} {
		lines = append(lines, fmt.Sprintf(`{"type":"system","subtype":"informational","uuid":%q,"parentUuid":%q,"entrypoint":%q,`+
			`"preventContinuation":true,"content":"A hook blocked: push it"}`, link[0], link[1], link[2]))
	}
	add("user", "s9", "", `"Warmup"`)
	folder := filepath.Join(m.Home, ".claude/projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(m.Project, "-"))
	m.Write(filepath.Join(folder, oldConversation+".jsonl"), strings.Join(lines, "\n"))
	lines = nil
	add("user", "s1", "", `"apart"`)
	add("assistant", "s2", "s1", `"In a file."`)
	m.Write(filepath.Join(folder, "agent-beside.jsonl"), strings.Join(lines, "\n"))

	listed := m.Importable()
	expect.Equal(t, "listed", []any{len(listed), listed[0].GetTitle()}, []any{1, "fix it"})
	s := m.Import(pb.Agent_AGENT_CLAUDE, oldConversation)
	expect.Equal(t, "timeline", s.Outline(), []string{
		"user [image]\nfix it", "subagent Found it.", "subagent Three.",
		"tool inside", "notice The steps of this subagent are not in the saved Claude conversation.", "subagent In a file.", "agent Fixed.",
		"notice A hook blocked: push it",
	})
	thread := s.AwaitSubagent()
	thread.ThreadID = s.Rows()[1].GetSubagent().GetThreadId()
	expect.Equal(t, "the subagent's timeline", thread.Outline(), []string{"user look", "command ls → 0", "agent Found it."})
	expect.Equal(t, "its output", m.MustCLI("output", s.ID, "--thread", thread.ThreadID), "inside")
}

func TestImportSaysWhenStepsBelongEarlier(t *testing.T) {
	m := harness.Start(t)
	path := rolloutPath(m, oldConversation)
	whole := oldRollout(m.Project)
	m.Write(path, strings.Replace(whole, `"type":"function_call","name":"update_plan"`, `"type":"function_call_output","output":""`, 1))
	s := m.Import(pb.Agent_AGENT_CODEX, oldConversation)
	m.Write(path, whole)
	m.Import(pb.Agent_AGENT_CODEX, oldConversation)
	m.Import(pb.Agent_AGENT_CODEX, oldConversation)
	outline := s.Outline()
	expect.Equal(t, "the end of the timeline", outline[len(outline)-3:], []string{
		"command ls → 0", "tool Plan updated", "notice This import added a step that belongs earlier in the conversation.",
	})
}

func TestImportOfAnOlderCodexsSubagent(t *testing.T) {
	m := harness.Start(t)
	const helper = "0199f0a0-0000-7000-8000-000000000002"
	save := func(id, source, prompt, tool, arguments, output string) {
		line := func(kind, format string, args ...any) string {
			return fmt.Sprintf(`{"timestamp":"2025-10-17T05:00:00Z","type":%q,"payload":{%s}}`+"\n", kind, fmt.Sprintf(format, args...))
		}
		m.Write(rolloutPath(m, id),
			line("session_meta", `"id":%q,"timestamp":"2025-10-17T05:00:00Z","cwd":%q,"originator":"codex_cli_rs","cli_version":"0.98.0","source":%s`, id, m.Project, source)+
				line("event_msg", `"type":"user_message","message":%q`, prompt)+
				line("response_item", `"type":"function_call","call_id":"call","name":%q,"arguments":%q`, tool, arguments)+
				line("response_item", `"type":"function_call_output","call_id":"call","output":%q`, output)+
				line("event_msg", `"type":"agent_message","message":"Did %s."`, prompt))
	}
	save(oldConversation, `"cli"`, "delegate", "spawn_agent", `{"message":"look"}`, `{"agent_id":"`+helper+`"}`)
	save(helper, `{"subagent":{"thread_spawn":{"parent_thread_id":"`+oldConversation+`","depth":1}}}`,
		"look", "shell_command", `{"command":"ls"}`, "Exit code: 0\nOutput:\ninside")

	s := m.Import(pb.Agent_AGENT_CODEX, oldConversation)
	expect.Equal(t, "timeline", s.Outline()[1:], []string{"user delegate", "subagent Did look.", "agent Did delegate."})
	expect.Equal(t, "the subagent's", s.AwaitSubagent().Outline()[1:], []string{"user look", "command ls → 0", "agent Did look."})
	expect.Equal(t, "its output", m.MustCLI("output", s.ID, "--thread", helper), "inside")
}
