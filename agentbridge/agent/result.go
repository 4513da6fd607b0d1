package agent

import (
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
// text. Tools often wrap that text in JSON several times over; whatever else a
// wrapper says follows the text.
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
	delete(fields, names[0])
	var inner *string
	text, isBlocks := blocksText(payload, depth+1)
	if json.Unmarshal(payload, &inner) == nil && inner != nil {
		text = unwrapText(*inner, depth+1)
	} else if !isBlocks {
		text = unwrapText(Text(payload), depth+1)
	}
	return withRest([]string{text}, fields), true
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
	return withRest(parts, fields)
}

// withRest joins an envelope's texts with those of its other fields that say
// anything.
func withRest(parts []string, fields map[string]json.RawMessage) string {
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
		return name == "type" || name == "wall_time_seconds" || slices.Contains([]string{"0", "false", "null", "{}"}, string(value))
	})
	if len(fields) > 0 {
		rest, _ := json.Marshal(fields) // It came from JSON.
		parts = append(parts, Text(rest))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
