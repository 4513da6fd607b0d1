package conformance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

// sdkTypes is the Agent SDK's declarations, without comments and carriage returns.
type sdkTypes string

var (
	sdkNoise   = regexp.MustCompile(`(?s)/\*\*.*?\*/|\r`)
	sdkTag     = regexp.MustCompile(`(?m)^    (type|subtype): (.*);`)
	sdkLiteral = regexp.MustCompile(`'(\w+)'`)
)

// A kind is what tells one message or request from another.
type kind struct{ name, subtype string }

// kinds returns those of a type, following unions.
func (types sdkTypes) kinds(t *testing.T, name string) (kinds []kind) {
	declaration := regexp.MustCompile(`(?s)declare type ` + strings.TrimPrefix(name, "coreTypes.") + ` = (\{\n.*?\n\}|[^;{]*);`).FindStringSubmatch(string(types))
	if declaration == nil {
		t.Fatalf("cannot read the SDK's type %s", name)
	}
	if !strings.HasPrefix(declaration[1], "{") {
		for member := range strings.SplitSeq(declaration[1], " | ") {
			kinds = append(kinds, types.kinds(t, member)...)
		}
		return kinds
	}
	tags := map[string][]string{"type": {""}, "subtype": {""}}
	for _, tag := range sdkTag.FindAllStringSubmatch(declaration[1], -1) {
		tags[tag[1]] = nil
		for _, literal := range sdkLiteral.FindAllStringSubmatch(tag[2], -1) {
			tags[tag[1]] = append(tags[tag[1]], literal[1])
		}
	}
	for _, typeName := range tags["type"] {
		for _, subtype := range tags["subtype"] {
			kinds = append(kinds, kind{typeName, subtype})
		}
	}
	if len(kinds) == 0 || kinds[0] == (kind{}) {
		t.Fatalf("the SDK's type %s has no tag", name)
	}
	return kinds
}

// The SDK has one union for the requests of both sides.
var (
	hostRequests = strings.Fields(`interrupt initialize set_permission_mode set_model set_max_thinking_tokens rename_session set_color
		mcp_status get_context_usage get_session_cost list_models get_usage get_binary_version mcp_call file_suggestions rewind_files
		cancel_async_message read_file seed_read_state mcp_set_servers register_repo_root reload_plugins reload_skills reload_output_styles
		mcp_reconnect mcp_toggle set_has_subscribers stop_task background_tasks get_task_output apply_flag_settings get_settings
		get_hooks_listing update_settings list_permission_rules mcp_read_resource`)
	// servedRequests wait for an answer, and have tests of their own.
	servedRequests = []string{"can_use_tool", "mcp_message", "elicitation"}
)

// An event that is neither handled nor dropped on purpose becomes an unknown row.
func TestEveryEventOfTheAgentSDKIsAccountedFor(t *testing.T) {
	path, err := rig.Tool("agentsdk/node_modules/@anthropic-ai/claude-agent-sdk/sdk.d.ts")
	expect.NoError(t, err)
	source, err := os.ReadFile(path)
	expect.NoError(t, err)
	types := sdkTypes(sdkNoise.ReplaceAll(source, nil))

	var lines strings.Builder
	for _, message := range append(types.kinds(t, "StdoutMessage"), kind{"system", "newer_event"}) {
		if message.name != "control_request" {
			fmt.Fprintf(&lines, `{"type": %q, "subtype": %q}`+"\n", message.name, message.subtype)
		}
	}
	for _, request := range append(types.kinds(t, "SDKControlRequestInner"), kind{subtype: "newer_request"}) {
		if !slices.Contains(hostRequests, request.subtype) && !slices.Contains(servedRequests, request.subtype) {
			fmt.Fprintf(&lines, `{"type": "control_request", "request_id": %[1]q, "request": {"subtype": %[1]q}}`+"\n", request.subtype)
		}
	}
	expect.Contains(t, "the SDK's events", lines.String(), `"hook_response"`, `"error_max_turns"`, `"keep_alive"`, `"hook_callback"`)

	m := harness.New(t)
	m.Write("events", lines.String())
	launchThrough(m, pb.Agent_AGENT_CLAUDE, `case "$*" in *--session-id=*) cat events; esac; exec "$agent" "$@"`)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Ask)
	s.Play()
	unknown := slices.DeleteFunc(s.Outline(), func(line string) bool { return !strings.HasPrefix(line, "unknown") })
	expect.Equal(t, "unknown events", unknown, []string{"unknown newer_event", "unknown newer_request"})
}

func TestClaudeTellsOnceOfAServerThatFails(t *testing.T) {
	m := harness.New(t)
	late := fmt.Sprintf(`{"command": "sh", "args": ["-c", %q]}`, "echo $$ >pid; "+harness.Gate("fail"))
	m.Write(filepath.Join(m.Home, ".claude.json"), `{"mcpServers": {"missing": {"command": "/no/such/server"}, "late": `+late+`}}`)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	// The second server is still starting when the turn begins, and exits during it.
	s.Send(model.Step{Command: `touch fail; while kill -0 "$(cat pid)"; do sleep 0.05; done`}, model.Step{Command: "true"})
	s.AwaitRow("notice The MCP server “late” failed, so its tools are missing: Connection closed")
	s.AwaitSuccess()
	s.Play(model.Step{Command: "true"})

	notices := slices.DeleteFunc(s.Outline(), func(line string) bool { return !strings.HasPrefix(line, "notice") })
	expect.Equal(t, "notices", len(notices), 2)
	expect.Contains(t, "the first", notices[0], "“missing” failed", "/no/such/server")
}

func TestClaudesNarrationIsAMessage(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	prompt := s.Play(model.Step{Narration: "I will look around.", Command: "true"})
	expect.Contains(t, "the request", lastRequest(m), `"display":"updates"`)
	expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "agent I will look around.", "command true → 0", "agent Done.", "end"})
}
