package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const maxEnvelopeDepth = 6

var (
	// payloadFields hold what an envelope carries, and labelFields only describe it.
	payloadFields = []string{"content", "result", "text"}
	labelFields   = []string{"type", "isError", "is_error", "metadata", "_meta"}
	// transportFields mark an object as a command's result. "output" and
	// "exit_code" do not, being common in ordinary data.
	transportFields = []string{"stdout", "stderr", "wall_time_seconds"}
)

// ResultText turns a tool's result, a JSON string or list of content blocks, into
// text. Tools often wrap that text in JSON several times over; only what is
// nothing but a wrapper is taken off, so no data is lost.
func ResultText(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return unwrapText(text, 0)
	}
	text, _ = blocksText(content, 0)
	return text
}

// unwrapText returns a text as it is unless it is an envelope.
func unwrapText(text string, depth int) string {
	if inner, ok := unwrap([]byte(text), depth); ok {
		return inner
	}
	return text
}

func unwrap(raw []byte, depth int) (string, bool) {
	var fields map[string]json.RawMessage
	if depth >= maxEnvelopeDepth || json.Unmarshal(raw, &fields) != nil {
		return "", false
	}
	names := slices.DeleteFunc(slices.Collect(maps.Keys(fields)), func(name string) bool { return slices.Contains(labelFields, name) })
	if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(transportFields, name) }) {
		return transportText(fields), true
	}
	if len(names) != 1 || !slices.Contains(payloadFields, names[0]) && (names[0] != "output" || depth > 0) {
		return "", false
	}

	payload := fields[names[0]]
	var text string
	if json.Unmarshal(payload, &text) == nil {
		return unwrapText(text, depth+1), true
	}
	if text, ok := blocksText(payload, depth+1); ok {
		return text, true
	}
	return unwrapText(Text(payload), depth+1), true
}

func blocksText(raw []byte, depth int) (string, bool) {
	var blocks []struct {
		Type     string
		Text     *string
		ToolName string `json:"tool_name"`
	}
	if json.Unmarshal(raw, &blocks) != nil || len(blocks) == 0 {
		return "", false
	}
	parts := make([]string, len(blocks))
	for i, block := range blocks {
		switch {
		case block.Type == "text" && block.Text != nil:
			parts[i] = unwrapText(*block.Text, depth)
		case block.Type == "tool_reference":
			parts[i] = block.ToolName
		case depth == 0, slices.Contains([]string{"image", "audio", "document", "resource", "resource_link"}, block.Type):
			parts[i] = "[" + block.Type + "]"
		default:
			return "", false // Inside an envelope, any list may have a "type".
		}
	}
	return strings.Join(parts, "\n"), true
}

// transportText gives a command's output, and then any fields that say more.
func transportText(fields map[string]json.RawMessage) string {
	var parts []string
	for _, name := range []string{"output", "stdout", "stderr"} {
		var text string
		if json.Unmarshal(fields[name], &text) == nil {
			delete(fields, name)
			parts = append(parts, strings.TrimSuffix(text, "\n"))
		}
	}
	delete(fields, "wall_time_seconds")
	if cmp.Or(string(fields["exit_code"]), "0") == "0" {
		delete(fields, "exit_code")
	}
	if len(fields) > 0 {
		rest, _ := json.Marshal(fields) // It came from JSON.
		parts = append(parts, Text(rest))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
