package claude

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/agent/agenttest"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// play returns the rows that some lines leave within a turn, and then the limits read.
func play(t *testing.T, steers []string, lines string) (outline []string, end error) {
	host := new(agenttest.Host)
	first := newTurn(&pb.RunSpec{MessageId: "m"}, host.NewRun("session", "run"))
	c := newConversation(agenttest.ExitedProcess(t), first)
	c.mu.Lock()
	c.begin()
	for _, text := range steers {
		steer := &pb.RunSpec{MessageId: text, Text: text, Steer: true}
		first.run.Delivered()
		first.run.Offer(steer)
		first.startedSteers = append(first.startedSteers, steer)
	}
	for line := range strings.Lines(lines) {
		c.handle([]byte(line))
	}
	c.mu.Unlock()
	c.read()

	var ids []string
	for _, event := range host.Check(t, first.ended) {
		row, limit, steer := event.GetUpsert(), event.GetLimitRead(), event.GetSteerSettled()
		if i := slices.Index(ids, row.GetId()+event.GetRemove().GetRowId()); i >= 0 {
			ids, outline = slices.Delete(ids, i, i+1), slices.Delete(outline, i, i+1)
		}
		switch {
		case row != nil:
			ids, outline = append(ids, row.GetId()), append(outline, describeRow(row))
		case limit != nil:
			ids, outline = append(ids, "none"), append(outline, fmt.Sprint(limit.GetWindow(), " ", limit.GetUsedPercent(), " ", limit.GetResetsAt().GetSeconds()))
		case steer != nil:
			ids, outline = append(ids, "none"), append(outline, fmt.Sprint(steer.GetMessageId(), " ", steer.GetDelivery()))
		}
	}
	return outline, first.err
}

func describeRow(row *pb.Row) string {
	switch {
	case row.GetReasoning() != nil:
		return "reasoning " + row.GetReasoning().GetText()
	case row.GetToolCall() != nil:
		return fmt.Sprint(row.GetToolCall().GetName(), " ", row.GetState(), " ", row.GetToolCall().GetResult())
	default:
		return row.GetAgentMessage().GetText() + row.GetNotice().GetText() + row.GetCommand().GetCommandLine() + row.GetUnknownEvent().GetName()
	}
}

func TestWhatEventsShow(t *testing.T) {
	for name, test := range map[string]struct {
		lines string
		want  []string
	}{
		"superseded messages": {`
			{"type":"assistant","uuid":"kept","message":{"content":[{"type":"text","text":"Kept."}]}}
			{"type":"stream_event","uuid":"draft","event":{"delta":{"text":"Wro"}}}
			{"type":"assistant","uuid":"a","message":{"content":[{"type":"text","text":"Wrong."}]}}
			{"type":"assistant","uuid":"b","message":{"content":[{"type":"tool_use","id":"1","name":"Open"},{"type":"tool_use","id":"2","name":"Post"}]}}
			{"type":"user","uuid":"c","message":{"content":[{"type":"tool_result","tool_use_id":"2","content":"sent"}]}}
			{"type":"assistant","uuid":"d","supersedes":["a","b","c","other"],"message":{"content":[{"type":"text","text":"Right."}]}}`,
			[]string{"Kept.", "Post ROW_STATE_COMPLETED sent", "Right."}},
		"a refusal's retraction": {`
			{"type":"assistant","uuid":"a","message":{"content":[{"type":"thinking","thinking":"Hm."}]}}
			{"type":"system","subtype":"model_refusal_fallback","retracted_message_uuids":["a"],"content":"Another model answers."}`,
			[]string{"Another model answers."}},
		"narration among summaries": {`
			{"type":"assistant","uuid":"a","message":{"content":[{"type":"thinking","thinking":"Hm."}]}}
			{"type":"stream_event","uuid":"draft","thinking_display":"summarized","event":{"delta":{"thinking":"I will"}}}
			{"type":"assistant","uuid":"b","narration_block_indexes":[0],"message":{"content":[{"type":"thinking","thinking":"I will look."}]}}`,
			[]string{"reasoning Hm.", "I will look."}},
		"the provider's own tools": {`
			{"type":"assistant","message":{"content":[{"type":"server_tool_use","id":"1","name":"advisor"},{"type":"server_tool_use","id":"2","name":"web_fetch"}]}}
			{"type":"assistant","message":{"content":[{"type":"advisor_tool_result","tool_use_id":"1","content":{"type":"advisor_result","text":"Go on."}}]}}
			{"type":"assistant","message":{"content":[{"type":"web_fetch_tool_result","tool_use_id":"2","content":{"type":"web_fetch_tool_result_error"}}]}}`,
			[]string{"advisor ROW_STATE_COMPLETED Go on.", `web_fetch ROW_STATE_FAILED {"type":"web_fetch_tool_result_error"}`}},
		"a problem that lasts, goes and comes back": {`
			{"type":"system","subtype":"init","mcp_servers":[{"name":"a","status":"needs-auth"}],"plugin_errors":[{"plugin":"p","message":"No manifest."}]}
			{"type":"system","subtype":"init","mcp_servers":[{"name":"a","status":"pending"}],"plugin_errors":[{"plugin":"p","message":"No manifest."}]}
			{"type":"control_response","response":{"request_id":"mcp-status","response":{"mcpServers":[{"name":"a","status":"needs-auth"}]}}}
			{"type":"system","subtype":"init"}
			{"type":"system","subtype":"init","plugin_errors":[{"plugin":"p","message":"No manifest."}]}`,
			[]string{
				"The plugin “p” did not load in full: No manifest.",
				"The MCP server “a” needs a sign-in, so its tools are missing. Run /mcp in Claude Code's own terminal.",
				"The plugin “p” did not load in full: No manifest.",
			}},
		"warnings": {`
			{"type":"system","subtype":"status","status":null,"compact_result":"failed","compact_error":"Too long."}
			{"type":"system","subtype":"plugin_install","status":"failed","name":"shop","error":"No such repository."}
			{"type":"system","subtype":"permission_denied","tool_name":"Bash","message":"A rule forbids it."}
			{"type":"system","subtype":"notification","key":"k","priority":"high","text":"Fast mode is off."}
			{"type":"system","subtype":"notification","key":"k","priority":"high","text":"Fast mode is off."}
			{"type":"system","subtype":"notification","key":"tip","priority":"low","text":"Press a key."}
			{"type":"auth_status","output":[]}
			{"type":"auth_status","output":["Open this link:"]}
			{"type":"auth_status","output":["Open this link:","https://example.test"]}
			{"type":"system","subtype":"api_retry","error_status":429,"usage_limit":{"resets_at":1}}`,
			[]string{
				"The conversation could not be compacted. Too long.", "The plugins of “shop” could not be installed: No such repository.",
				"Claude Code denied a call to Bash: A rule forbids it.", "Fast mode is off.",
				"Signing in to the model's provider:\nOpen this link:\nhttps://example.test", "Claude Code waits for a usage limit to reset.",
			}},
		"sparse limits": {`
			{"type":"rate_limit_event","rate_limit_info":{"status":"allowed_warning","rateLimitType":"seven_day_opus","utilization":0.8,"resetsAt":7}}
			{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","rateLimitType":"five_hour","unifiedWindows":{"seven_day":{"resetsAt":9}}}}
			{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","isUsingOverage":true}}
			{"type":"rate_limit_event","rate_limit_info":{"status":"allowed"}}
			{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","isUsingOverage":true}}`,
			[]string{"seven_day_opus 80 7", "The plan's limit is used up, so this work is billed as extra usage."}},
	} {
		got, _ := play(t, nil, test.lines)
		expect.Equal(t, name, got, test.want)
	}
}

func TestASparseRejectionKeepsTheReset(t *testing.T) {
	_, end := play(t, nil, `
		{"type":"rate_limit_event","rate_limit_info":{"status":"allowed_warning","rateLimitType":"five_hour","resetsAt":99999999999}}
		{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","rateLimitType":"five_hour"}}
		{"type":"assistant","error":"rate_limit"}
		{"type":"result","is_error":true,"result":"No more."}`)
	expect.Equal(t, "the end", end, error(&agent.UsageLimitError{Message: "No more.", ResetsAt: 99999999999}))
}

func TestWhichOfSeveralSteersIsBlocked(t *testing.T) {
	const lines = `{"type":"system","subtype":"informational","level":"warning","content":%q,"prompt_submit_outcome":{"reason":"No."}}
		{"type":"assistant"}`
	got, _ := play(t, []string{"one", "two"}, fmt.Sprintf(lines, "No.\n\nOriginal prompt: two"))
	expect.Equal(t, "named", got, []string{"two DELIVERY_BLOCKED", "A hook blocked a steer: No.", "one DELIVERY_FOUND"})
	got, _ = play(t, []string{"one", "two"}, fmt.Sprintf(lines, "No."))
	expect.Equal(t, "left to the history", got, []string{"No."})
}

func TestObjectionsOfHooks(t *testing.T) {
	for run, want := range map[hookRun]string{
		{HookEvent: "Stop", ExitCode: 2, Stderr: "\x1b[31mRun the tests.\x1b[0m\r\n"}:                                              "A Stop hook kept the agent at work: Run the tests.",
		{HookEvent: "Stop", Stdout: `{"decision":"block","reason":"More."}`}:                                                       "A Stop hook kept the agent at work: More.",
		{HookEvent: "Stop", Stdout: `{"continue":true,"decision":"approve"}`}:                                                      "",
		{HookEvent: "PostToolUse", ExitCode: 2}:                                                                                    "A PostToolUse hook objected.",
		{HookEvent: "PostToolUse", Stdout: "formatted 2 files"}:                                                                    "",
		{HookEvent: "PreToolUse", Stdout: `{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"No."}}`}: "A PreToolUse hook blocked a tool call: No.",
		{HookEvent: "PermissionRequest", Stdout: `{"hookSpecificOutput":{"decision":{"behavior":"deny","message":"No."}}}`}:        "A PermissionRequest hook blocked a tool call: No.",
		{HookEvent: "PreToolUse", Outcome: "cancelled"}:                                                                            "A PreToolUse hook did not finish in time.",
		{HookEvent: "ConfigChange", ExitCode: 2}:                                                                                   "",
	} {
		got, _ := play(t, nil, `{"type":"system","subtype":"hook_response",`+encode(t, run)[1:])
		expect.Equal(t, fmt.Sprint(run), strings.Join(got, "\n"), want)
	}
}

func TestNarrationBySignature(t *testing.T) {
	for signature, want := range map[string]bool{
		"Eg0KC0IJbmFycmF0aW9u": true, "CAESDQoLQgluYXJyYXRpb24=": true,
		"EgwKCkIIdGhpbmtpbmc=": false, "Eg0KC0IJbmFy": false, "bmFycmF0aW9u": false, "not base64": false, "": false,
	} {
		expect.Equal(t, signature, isNarration(signature), want)
	}
}
