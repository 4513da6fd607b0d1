package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A callPlace is where a rollout has a call. It goes into the pointer to the call's output,
// which can then be read without the lines before.
type callPlace struct {
	offset int64
	callID string
}

const placePrefix = "rollout@"

func (p callPlace) String() string { return fmt.Sprint(placePrefix, p.offset, "/", p.callID) }

func parsePlace(itemID string) (place callPlace, ok bool) {
	rest, ok := strings.CutPrefix(itemID, placePrefix)
	digits, callID, _ := strings.Cut(rest, "/")
	offset, err := strconv.ParseUint(digits, 10, 62)
	return callPlace{int64(offset), callID}, ok && err == nil
}

// toolArguments are those of all the tools that have a row of their own.
type toolArguments struct {
	Command          json.RawMessage // a list of words, or a script
	Cmd, Workdir     string
	WorkingDirectory string `json:"working_directory"`
	SessionID        int64  `json:"session_id"`
	Input, Message   string
	Query            string
}

// callItem returns the item of a call that has had no answer yet.
func callItem(call rolloutPayload, arguments toolArguments, directory string) savedItem {
	it := savedItem{item: item{Status: "inProgress"}}
	if workdir := cmp.Or(arguments.Workdir, arguments.WorkingDirectory); filepath.IsAbs(workdir) {
		directory = workdir
	} else if workdir != "" {
		directory = filepath.Join(directory, workdir)
	}
	var words []string
	agent.Decode(arguments.Command, &words)
	agent.Decode(arguments.Command, &arguments.Cmd)

	switch {
	case call.Name == "apply_patch":
		it.Type, it.row = "fileChange", agent.FileChangeRow(parsePatch(cmp.Or(call.Input, arguments.Input), directory))
	case len(words) == 2 && words[0] == "apply_patch":
		it.Type, it.row = "fileChange", agent.FileChangeRow(parsePatch(words[1], directory))
	case call.Type == "local_shell_call", slices.Contains([]string{"shell", "container.exec", "shell_command", "exec_command"}, call.Name):
		it.Type, it.Cwd, it.Command = "commandExecution", directory, cmp.Or(arguments.Cmd, commandLine(words))
	case call.Type == "web_search_call":
		it.Type, it.Query, it.Status = "webSearch", arguments.Query, "completed"
	case call.Name == "spawn_agent":
		it.Type, it.Tool, it.Prompt = "collabAgentToolCall", "spawnAgent", arguments.Message
	default:
		it.Type, it.row = "dynamicToolCall", agent.ToolRow(&pb.ToolCall{Name: call.Name, Input: cmp.Or(call.Arguments, call.Input)})
	}
	return it
}

// commandLine is script for a list of words, in which the shell may have no folder.
func commandLine(words []string) string {
	if len(words) == 3 && slices.Contains([]string{"sh", "bash", "zsh"}, words[0]) && (words[1] == "-lc" || words[1] == "-c") {
		return words[2]
	}
	return shellquote.Join(words...)
}

// A callResult is what the model was told of a call.
type callResult struct {
	text     string
	exitCode *int32
	// process is set for a command that is still running.
	process int64
	cut     bool
}

var (
	resultHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:Exit code:|Process exited with code) (-?\d+)\n|Process running with session ID (\d+)\n|` +
			`(?:Chunk ID|Wall time|Duration|Original token count|Total output lines): .*\n)+Output:\n`)
	})
	cutPreface = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:Warning: truncated output .*\n)?Total output lines: \d+\n\n`)
	})
	cutMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\[\.\.\. (?:omitted \d+ of \d+ lines|output truncated to fit \d+ bytes) \.\.\.\]|…\d+ (?:tokens|chars|bytes) truncated…`)
	})
)

// parseResult reads both forms of a command's result: JSON, and a header of lines.
func parseResult(text string) callResult {
	result := callResult{text: text}
	var wrapped struct {
		Output   string
		Metadata struct {
			ExitCode *int32 `json:"exit_code"`
		}
	}
	if header := resultHeader().FindStringSubmatch(text); header != nil {
		result.text = text[len(header[0]):]
		agent.Decode([]byte(header[1]), &result.exitCode)
		agent.Decode([]byte(header[2]), &result.process)
	} else if agent.Decode([]byte(text), &wrapped) && wrapped.Metadata.ExitCode != nil {
		result.text, result.exitCode = wrapped.Output, wrapped.Metadata.ExitCode
	}
	result.cut = (strings.Contains(result.text, "truncated") || strings.Contains(result.text, "omitted")) && cutMarker().MatchString(result.text)
	if result.cut {
		result.text = strings.TrimPrefix(result.text, cutPreface().FindString(result.text))
	}
	return result
}

// status is that of the command or edit that has this result. A refusal has only words.
func (r callResult) status() string {
	switch {
	case r.process != 0:
		return "inProgress"
	case r.exitCode != nil && *r.exitCode == 0, r.exitCode == nil && strings.HasPrefix(r.text, "Success."):
		return "completed"
	case r.exitCode != nil:
		return "failed"
	case strings.Contains(r.text, "rejected by user"):
		return "declined"
	case r.aborted():
		return "interrupted"
	default:
		return "failed"
	}
}

func (r callResult) aborted() bool {
	lastLine := r.text[strings.LastIndexByte(r.text, '\n')+1:]
	return lastLine == "aborted" || strings.HasPrefix(lastLine, "aborted by user")
}

// answer gives an item a result, and returns the process that it waits for, if any. A
// command that outlasts its call has a result for each time that the model looked at it.
func (it *savedItem) answer(text string) (process int64) {
	result := parseResult(text)
	printed, started := it.output()
	if started && result.exitCode == nil && result.process == 0 {
		return 0 // The look failed, which says nothing of the command.
	}
	it.Status = result.status()
	switch it.Type {
	case "commandExecution":
		if it.Status == "interrupted" || it.Status == "declined" {
			return 0
		}
		it.AggregatedOutput = new(printed + result.text)
		it.ExitCode = result.exitCode
		it.cut = it.cut || result.cut
		return result.process
	case "collabAgentToolCall":
		var spawned struct {
			AgentID string `json:"agent_id"`
		}
		agent.Decode([]byte(text), &spawned)
		it.AgentThreadID = spawned.AgentID
		if spawned.AgentID != "" {
			it.Status = "completed"
		}
	case "dynamicToolCall":
		it.row.GetToolCall().Result = text
		if !result.aborted() {
			it.Status = "completed" // A rollout does not say whether a tool failed.
		}
	}
	return 0
}

// outputText returns a call's output, which is a string or a list of parts.
func outputText(output json.RawMessage) string {
	var text string
	var parts []struct{ Type, Text string }
	agent.Decode(output, &text)
	agent.Decode(output, &parts)
	lines := make([]string, len(parts))
	for i, part := range parts {
		lines[i] = cmp.Or(part.Text, "["+strings.TrimPrefix(part.Type, "input_")+"]")
	}
	return cmp.Or(text, strings.Join(lines, "\n"))
}

var shellRecord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^<user_shell_command>\n<command>\n(.*?)\n</command>\n<result>\n(.*)\n</result>\n</user_shell_command>$`)
})

// shellItem returns the command that the user ran with "!", if a message tells of one.
func shellItem(message, directory string) (it savedItem, ok bool) {
	record := shellRecord().FindStringSubmatch(message)
	if record == nil {
		return it, false
	}
	it.item = item{Type: "commandExecution", Command: record[1], Cwd: directory}
	it.answer(record[2])
	return it, true
}
