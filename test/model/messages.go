package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// messagesAPI is Anthropic's Messages API, as Claude Code uses it.
type messagesAPI struct{}

// narrationSignature has only the field that marks a thinking block as a progress update.
const narrationSignature = "Eg0KC0IJbmFycmF0aW9u"

// planFile finds where Claude, in plan mode, has told the model to write.
var planFile = regexp.MustCompile(`/[^\s"\\]+/plans/[\w-]+\.md`)

func (messagesAPI) history(body []byte) (entries []entry) {
	var request struct {
		Messages []struct {
			Role    string
			Content content
		}
	}
	_ = json.Unmarshal(body, &request) // What does not fit is of no use to a script.
	for _, message := range request.Messages {
		if message.Role == "assistant" {
			entries = append(entries, entry{role: "model"})
		}
		for _, p := range message.Content {
			if p.Type == "tool_result" {
				entries = append(entries, entry{"tool", p.Content.text()})
			} else if message.Role == "user" {
				entries = append(entries, entry{"user", p.Text})
			}
		}
	}
	return entries
}

func (messagesAPI) expand(script []Step) (expanded []Step) {
	for _, step := range script {
		if step.Plan != "" {
			expanded = append(expanded, Step{Plan: step.Plan, planFile: true})
		}
		expanded = append(expanded, step)
	}
	return expanded
}

func (messagesAPI) fail(w http.ResponseWriter, step Step) {
	failure := object{"type": "api_error", "message": "A scripted failure."}
	if step.Status == 0 {
		step.Status, failure["type"] = http.StatusTooManyRequests, "rate_limit_error"
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(step.LimitResetsAt.Unix(), 10))
	}
	w.WriteHeader(step.Status)
	fmt.Fprint(w, encode(object{"type": "error", "error": failure}))
}

func (messagesAPI) reportLimit(header http.Header, usedPercent int, resetsAt string) {
	header.Set("Anthropic-Ratelimit-Unified-Status", "allowed")
	header.Set("Anthropic-Ratelimit-Unified-5h-Utilization", fmt.Sprint(float64(usedPercent)/100))
	header.Set("Anthropic-Ratelimit-Unified-5h-Reset", resetsAt)
}

func (api messagesAPI) respond(out *stream, step Step) {
	var request struct{ Model string }
	_ = json.Unmarshal([]byte(out.body), &request)
	out.send("message_start", object{"message": object{
		"id": newID("msg"), "type": "message", "role": "assistant", "model": request.Model, "content": []object{},
		"usage": object{"input_tokens": 100, "output_tokens": 1},
	}})

	index := 0
	delta := func(delta object) { out.send("content_block_delta", object{"index": index, "delta": delta}) }
	block := func(start object, fill func()) {
		out.send("content_block_start", object{"index": index, "content_block": start})
		fill()
		out.send("content_block_stop", object{"index": index})
		index++
	}
	if step.Reasoning != "" {
		block(object{"type": "thinking", "thinking": ""}, func() {
			out.words(step.Reasoning, func(word string) { delta(object{"type": "thinking_delta", "thinking": word}) })
			delta(object{"type": "signature_delta", "signature": "scripted"})
		})
	}
	if step.Narration != "" {
		block(object{"type": "thinking", "thinking": ""}, func() {
			out.words(step.Narration, func(word string) { delta(object{"type": "thinking_delta", "thinking": word}) })
			delta(object{"type": "signature_delta", "signature": narrationSignature})
		})
	}
	for _, text := range []string{step.Preface, step.Text} {
		if text != "" {
			block(object{"type": "text", "text": ""}, func() {
				out.words(text, func(word string) { delta(object{"type": "text_delta", "text": word}) })
			})
		}
	}
	stopReason := "end_turn"
	if step.Text == "" {
		stopReason = "tool_use"
		for _, one := range step.calls() {
			name, input := api.toolCall(one, out.body)
			block(object{"type": "tool_use", "id": newID("toolu"), "name": name, "input": object{}}, func() {
				delta(object{"type": "input_json_delta", "partial_json": encode(input)})
			})
		}
	}
	out.send("message_delta", object{"delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": 10}})
	out.send("message_stop", object{})
}

func (messagesAPI) toolCall(step Step, request string) (name string, input object) {
	switch {
	case step.Edit != nil && step.Edit.Old == "":
		return "Write", object{"file_path": step.Edit.Path, "content": step.Edit.New + "\n"}
	case step.Edit != nil:
		return "Edit", object{"file_path": step.Edit.Path, "old_string": step.Edit.Old, "new_string": step.Edit.New}
	case step.Question != "":
		return "AskUserQuestion", object{"questions": []object{
			{"header": "Choice", "question": step.Question, "options": choices(step.Choices), "multiSelect": step.Multiple},
		}}
	case step.planFile:
		return "Write", object{"file_path": planFile.FindString(request), "content": step.Plan + "\n"}
	case step.Plan != "":
		return "ExitPlanMode", object{}
	case step.Read != "":
		return "Read", object{"file_path": step.Read, "limit": 1}
	case step.MCPTool != "":
		return "mcp__" + strings.Replace(step.MCPTool, "/", "__", 1), object{}
	case step.Tool != "":
		return "mcp__homebase__" + step.Tool, step.input()
	case step.Delegate != "":
		return "Agent", object{"description": "Help out", "prompt": step.Delegate}
	default:
		input := object{"command": step.Command, "run_in_background": step.Background}
		if step.Timeout > 0 {
			input["timeout"] = step.Timeout.Milliseconds()
		}
		return "Bash", input
	}
}
