package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

type object = map[string]any

// Without eagerFlush, a command can run before its prompt is in the transcript.
const eagerFlush = "CLAUDE_CODE_EAGER_FLUSH=1"

func protocolArguments() []string {
	return []string{
		"--print", "--input-format=stream-json", "--output-format=stream-json", "--verbose",
		"--include-partial-messages", "--permission-prompt-tool=stdio",
	}
}

func runArguments(spec *pb.RunSpec, threadID string, resume bool, attachments string) []string {
	// What these tools schedule would die with the process, unannounced.
	args := append(protocolArguments(), "--forward-subagent-text", "--disallowed-tools=CronCreate,ScheduleWakeup")
	option := func(name, value string) {
		if value != "" {
			args = append(args, name+"="+value)
		}
	}
	if resume {
		option("--resume", threadID)
	} else {
		option("--session-id", threadID)
	}
	option("--permission-mode", permissionMode(spec.GetPermissionMode()))
	option("--model", spec.GetModel())
	option("--effort", spec.GetReasoningEffort())
	option("--setting-sources", settingSources(spec.GetTarget().GetWorkspace()))
	option("--settings", sessionSettings(spec, attachments))
	return args
}

// settingSources leaves out only what it must, because the project's
// instructions go with "project" and the user's MCP servers for it with "local".
func settingSources(workspace *pb.Workspace) string {
	blocked := slices.DeleteFunc(slices.Clone(workspace.GetBlockedSettings()), func(path string) bool {
		return filepath.Base(filepath.Dir(path)) == ".codex"
	})
	switch {
	case len(blocked) == 0:
		return ""
	case slices.ContainsFunc(blocked, func(path string) bool { return strings.EqualFold(filepath.Base(path), "settings.local.json") }):
		return "user"
	default:
		return "user,local"
	}
}

func sessionSettings(spec *pb.RunSpec, attachments string) string {
	readAttachments := rule{"Read", "/" + attachments + "/**"}
	// Homebase's tools do their own asking.
	settings := object{"permissions": object{"allow": append([]string{readAttachments.String(), "mcp__" + tools.ServerName}, spec.GetAllowedRules()...)}}
	if !spec.GetTarget().GetWorkspace().GetTrusted() {
		// Claude reloads settings that appear while it runs, as after a checkout.
		refuse := []object{{"type": "command", "command": "exit 2"}}
		settings["hooks"] = object{"ConfigChange": []object{{"matcher": "project_settings|local_settings|skills", "hooks": refuse}}}
	}
	encoded, _ := json.Marshal(settings) // Strings and maps always encode.
	return string(encoded)
}

// outsideMention matches a mention of a file outside the project, which Claude would
// read without asking.
var outsideMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B@("[^"\n]*\.\.|"?[/~]|\S*\.\.)`) })

const recapFormat = `<system-reminder>
The disk was full, so your history may lack part of this conversation. This is the record of that part:
%s</system-reminder>`

func userMessage(spec *pb.RunSpec) (object, error) {
	text, images := agent.Prompt(spec)
	var content []object
	if recap := spec.GetRecap(); recap != "" {
		content = append(content, object{"type": "text", "text": fmt.Sprintf(recapFormat, recap)})
	}
	for _, image := range images {
		data, err := os.ReadFile(image.GetPath())
		if err != nil {
			return nil, fmt.Errorf("read the attachment %s: %w", image.GetName(), err)
		}
		content = append(content, object{"type": "image", "source": object{"type": "base64", "media_type": image.GetMimeType(), "data": data}})
	}
	message := object{
		"type": "user", "uuid": clientID(spec), "parent_tool_use_id": nil,
		"message": object{"role": "user", "content": append(content, object{"type": "text", "text": text})},
	}
	// This has Claude take the text as it is. Not always, because it also drops the
	// reminders that Claude adds to a turn.
	if command, _, _ := api.SlashCommand(text); agent.NamesClear(command) || outsideMention().MatchString(text) || spec.GetRecap() != "" {
		message["client_composed"] = true
	}
	return message, nil
}
