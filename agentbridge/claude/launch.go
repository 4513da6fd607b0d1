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
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Without eagerFlush, a command can run before its prompt is in the transcript.
const eagerFlush = "CLAUDE_CODE_EAGER_FLUSH=1"

func protocolArguments() []string {
	return []string{
		"--print", "--input-format=stream-json", "--output-format=stream-json", "--verbose",
		"--include-partial-messages", "--permission-prompt-tool=stdio",
	}
}

func runArguments(spec *pb.RunSpec, conversationID string, resume bool, attachments string) []string {
	args := append(protocolArguments(), "--forward-subagent-text", "--include-hook-events", "--enable-auth-status")
	// What these tools schedule would die with the process, unannounced.
	args = append(args, "--disallowed-tools=CronCreate,ScheduleWakeup")
	option := func(name, value string) {
		if value != "" {
			args = append(args, name+"="+value)
		}
	}
	if resume {
		option("--resume", conversationID)
	} else {
		option("--session-id", conversationID)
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
	blocked := slices.DeleteFunc(slices.Clone(workspace.GetBlockedSettings()), isAnotherAgents)
	switch {
	case len(blocked) == 0:
		return ""
	case slices.ContainsFunc(blocked, func(path string) bool { return strings.EqualFold(filepath.Base(path), "settings.local.json") }):
		return "user"
	default:
		return "user,local"
	}
}

func isAnotherAgents(path string) bool {
	return slices.ContainsFunc(registry.All(), func(other *registry.Agent) bool {
		return other != registry.Claude && other.ProjectSettings.InFolder(path)
	})
}

// refuseNewSettings is a hook. Claude reloads settings that appear while it runs, as after
// a checkout.
const refuseNewSettings = `{"ConfigChange":[{"matcher":"project_settings|local_settings|skills","hooks":[{"type":"command","command":"exit 2"}]}]}`

func sessionSettings(spec *pb.RunSpec, attachments string) string {
	readAttachments := rule{"Read", "/" + attachments + "/**"}
	// Homebase's tools do their own asking.
	allowed := append([]string{readAttachments.String(), "mcp__" + tools.ServerName}, spec.GetAllowedRules()...)
	settings := ruleSettings{Permissions: &allowRules{allowed}}
	if !spec.GetTarget().GetWorkspace().GetTrusted() {
		settings.Hooks = json.RawMessage(refuseNewSettings)
	}
	encoded, _ := json.Marshal(settings) // Strings and valid JSON always encode.
	return string(encoded)
}

// outsideMention matches a mention of a file outside the project, which Claude would
// read without asking.
var outsideMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B@("[^"\n]*\.\.|"?[/~]|\S*\.\.)`) })

const recapFormat = `<system-reminder>
The disk was full, so your history may lack part of this conversation. This is the record of that part:
%s</system-reminder>`

func newUserMessage(spec *pb.RunSpec) (*userMessage, error) {
	text, images := agent.Prompt(spec)
	var content []promptBlock
	if recap := spec.GetRecap(); recap != "" {
		content = append(content, promptBlock{Type: "text", Text: fmt.Sprintf(recapFormat, recap)})
	}
	for _, image := range images {
		data, err := os.ReadFile(image.GetPath())
		if err != nil {
			return nil, fmt.Errorf("read the attachment %s: %w", image.GetName(), err)
		}
		content = append(content, promptBlock{Type: "image", Source: &imageSource{"base64", image.GetMimeType(), data}})
	}
	content = append(content, promptBlock{Type: "text", Text: text})

	message := &userMessage{Type: "user", UUID: clientID(spec)}
	message.Message.Role = "user"
	message.Message.Content = content
	// Not always, because it also drops the reminders that Claude adds to a turn.
	command, _, _ := api.SlashCommand(text)
	message.Literal = agent.NamesClear(command) || outsideMention().MatchString(text) || spec.GetRecap() != ""
	return message, nil
}
