package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// responsesAPI is OpenAI's Responses API, as Codex uses it.
type responsesAPI struct{}

func (responsesAPI) history(body []byte) (entries []entry) {
	var request struct {
		Input []struct {
			Type, Role, Phase string
			CallID            string `json:"call_id"`
			Content, Output   content
		}
	}
	_ = json.Unmarshal(body, &request) // What does not fit is of no use to a script.
	for _, item := range request.Input {
		switch {
		case item.Role == "user", item.Type == "agent_message":
			for _, p := range item.Content {
				entries = append(entries, entry{"user", p.Text + p.Encrypted})
			}
		case item.Role == "assistant" && item.Phase != "commentary", strings.HasSuffix(item.Type, "_call") && strings.HasPrefix(item.CallID, "call0_"):
			entries = append(entries, entry{role: "model"})
		case strings.HasSuffix(item.Type, "_call_output"):
			// A command's output comes under a header.
			output := item.Output.text()
			if _, rest, found := strings.Cut(output, "Output:\n"); found {
				output = rest
			}
			entries = append(entries, entry{"tool", output})
		}
	}
	return entries
}

func (responsesAPI) expand(script []Step) []Step { return script }

func (responsesAPI) fail(w http.ResponseWriter, step Step) {
	failure := object{"type": "server_error", "message": "A scripted failure."}
	if step.Status == 0 {
		step.Status, failure = http.StatusTooManyRequests, object{"type": "usage_limit_reached", "resets_at": step.LimitResetsAt.Unix()}
		w.Header().Set("X-Codex-Primary-Used-Percent", "100")
		w.Header().Set("X-Codex-Primary-Reset-At", strconv.FormatInt(step.LimitResetsAt.Unix(), 10))
	}
	w.WriteHeader(step.Status)
	fmt.Fprint(w, encode(object{"error": failure}))
}

func (responsesAPI) reportLimit(header http.Header, usedPercent int, resetsAt string) {
	header.Set("X-Codex-Primary-Used-Percent", strconv.Itoa(usedPercent))
	header.Set("X-Codex-Primary-Window-Minutes", "300")
	header.Set("X-Codex-Primary-Reset-At", resetsAt)
}

func (api responsesAPI) respond(out *stream, step Step) {
	if step.Reasoning != "" {
		item := object{"type": "reasoning", "id": newID("rs"), "summary": []object{}}
		out.send("response.output_item.added", object{"item": item})
		out.words(step.Reasoning, func(word string) {
			out.send("response.reasoning_summary_text.delta", object{"delta": word, "summary_index": 0})
		})
		item["summary"] = []object{{"type": "summary_text", "text": step.Reasoning}}
		out.send("response.output_item.done", object{"item": item})
	}
	if step.Preface != "" {
		api.say(out, step.Preface, "commentary")
	}
	switch {
	case step.Text != "":
		api.say(out, step.Text, "final_answer")
	case step.Plan != "":
		api.say(out, "<proposed_plan>\n"+step.Plan+"\n</proposed_plan>\n", "final_answer")
	default:
		for i, one := range step.calls() {
			call := api.toolCall(one)
			if strings.Contains(out.body, `"name":"collaboration"`) {
				call = inCodeMode(call, one)
			}
			call["call_id"] = newID(fmt.Sprint("call", i))
			out.send("response.output_item.done", object{"item": call})
		}
	}
	out.send("response.completed", object{"response": object{
		"id": newID("resp"), "usage": object{"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
	}})
}

func (responsesAPI) say(out *stream, text, phase string) {
	item := object{"type": "message", "role": "assistant", "id": newID("msg"), "phase": phase, "content": []object{}}
	out.send("response.output_item.added", object{"item": item})
	out.words(text, func(word string) { out.send("response.output_text.delta", object{"delta": word}) })
	item["content"] = []object{{"type": "output_text", "text": text}}
	out.send("response.output_item.done", object{"item": item})
}

func (responsesAPI) toolCall(step Step) object {
	function := func(namespace, name string, arguments object) object {
		call := object{"type": "function_call", "name": name, "arguments": encode(arguments)}
		if namespace != "" {
			call["namespace"] = namespace
		}
		return call
	}
	switch {
	case step.Edit != nil:
		patch := "*** Add File: " + step.Edit.Path + "\n"
		if step.Edit.Old != "" {
			patch = "*** Update File: " + step.Edit.Path + "\n@@\n-" + step.Edit.Old + "\n"
		}
		patch += "+" + strings.ReplaceAll(step.Edit.New, "\n", "\n+")
		if step.Edit.Delete {
			patch = "*** Delete File: " + step.Edit.Path
		}
		return object{"type": "custom_tool_call", "name": "apply_patch", "input": "*** Begin Patch\n" + patch + "\n*** End Patch\n"}
	case step.Question != "":
		return function("message_user", "request_user_input", object{"questions": []object{
			{"id": "choice", "header": "Choice", "question": step.Question, "options": choices(step.Choices)},
		}})
	case step.Read != "":
		step.Command = fmt.Sprintf("head -n 1 %q", step.Read)
	case step.MCPTool != "":
		server, tool, _ := strings.Cut(step.MCPTool, "/")
		return function("mcp__"+server, tool, object{})
	case step.Tool != "":
		if namespace, name, own := strings.Cut(step.Tool, "."); own {
			return function(namespace, name, step.input())
		}
		return function("", step.Tool, step.input())
	case step.Delegate != "":
		return function("multi_agent_v1", "spawn_agent", object{"message": step.Delegate})
	}
	arguments := object{"cmd": step.Command, "yield_time_ms": 30_000}
	if step.Background {
		arguments["yield_time_ms"] = 250
	}
	if step.Escalate {
		arguments["sandbox_permissions"], arguments["justification"] = "require_escalated", "The script says so."
	}
	return function("", "exec_command", arguments)
}

// inCodeMode respells a call for Codex's newer models, which use tools from JavaScript.
func inCodeMode(call object, step Step) object {
	if step.Delegate != "" {
		call["namespace"], call["arguments"] = "collaboration", encode(object{"task_name": "helper", "message": step.Delegate, "fork_turns": "none"})
		return call
	}
	return object{"type": "custom_tool_call", "name": "exec", "input": fmt.Sprintf("text(await tools.%s(%s))", call["name"], call["arguments"])}
}
