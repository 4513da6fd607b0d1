package transcript

import (
	"bytes"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Line is one line of a transcript, with the fields that we read.
type Line struct {
	Type              string `json:"type"`
	Subtype           string `json:"subtype"`
	UUID              string `json:"uuid"`
	ParentUUID        string `json:"parentUuid"`
	LogicalParentUUID string `json:"logicalParentUuid"`
	IsSidechain       bool   `json:"isSidechain"`
	Timestamp         string `json:"timestamp"`
	Cwd               string `json:"cwd"`

	// user and assistant
	Message struct {
		ID      string  `json:"id"`
		Model   string  `json:"model"`
		Content content `json:"content"`
	} `json:"message"`

	// user
	IsMeta           bool     `json:"isMeta"`
	IsCompactSummary bool     `json:"isCompactSummary"`
	NoCommandRan     bool     `json:"noCommandRan"`
	PromptSource     string   `json:"promptSource"`
	Origin           origin   `json:"origin"`
	MergedSendUUIDs  []string `json:"mergedSendUuids"`
	ToolUseResult    Value    `json:"toolUseResult"`
	ToolDenialKind   string   `json:"toolDenialKind"`
	ToolCallEnded    string   `json:"toolCallEnded"`

	// assistant
	IsAPIErrorMessage  bool `json:"isApiErrorMessage"`
	IsAbortedMidStream bool `json:"isAbortedMidStream"`

	// attachment
	Attachment struct {
		Type        string  `json:"type"`
		Prompt      content `json:"prompt"`
		CommandMode string  `json:"commandMode"`
		IsMeta      bool    `json:"isMeta"`
		Origin      origin  `json:"origin"`
	} `json:"attachment"`

	// system
	Content         content `json:"content"`
	CompactMetadata struct {
		Trigger string `json:"trigger"`
	} `json:"compactMetadata"`

	// custom-title
	CustomTitle string `json:"customTitle"`
}

type origin struct {
	Kind string `json:"kind"`
}

func (o origin) human() bool { return o.Kind == "" || o.Kind == "human" }

// A Block is one part of a message.
type Block struct {
	Type     string `json:"type"`
	Text     Value  `json:"text"`
	Thinking Value  `json:"thinking"`

	// tool_use
	ID    string `json:"id"`
	Name  string `json:"name"`
	Input Value  `json:"input"`

	// tool_result
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   Value  `json:"content"`
}

// content is written as a string or as a list of blocks.
type content []Block

func (c *content) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' {
		return json.UnmarshalDecode(decoder, (*[]Block)(c))
	}
	*c = content{{Type: "text"}}
	return (*c)[0].Text.UnmarshalJSONFrom(decoder)
}

// A Value is JSON that is decoded only when it is needed.
type Value struct {
	Raw []byte
	// offset counts from the start of its line.
	offset int64
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (v *Value) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	raw, err := decoder.ReadValue()
	v.Raw, v.offset = bytes.Clone(raw), decoder.InputOffset()-int64(len(raw))
	return err
}

// IsString reports whether the value is a JSON string.
func (v Value) IsString() bool { return len(v.Raw) > 0 && v.Raw[0] == '"' }

// String returns "" unless the value is a JSON string.
func (v Value) String() string {
	if !v.IsString() {
		return ""
	}
	return string(unquote(nil, v.Raw))
}

// Decode reads the value until it meets something that does not fit into.
func (v Value) Decode(into any) {
	_ = json.Unmarshal(v.Raw, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.MatchCaseInsensitiveNames(true))
}

// unquote takes a string that has been parsed once, so its only possible error is
// invalid UTF-8, which it replaces.
func unquote(into, quoted []byte) []byte {
	text, _ := jsontext.AppendUnquote(into, quoted)
	return text
}

// parse returns nil for a line that a crash has torn.
func parse(raw []byte) *Line {
	line := new(Line)
	if json.Unmarshal(raw, line, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) != nil {
		return nil
	}
	return line
}

// isBookkeeping spots Claude's copies of its requests, which are most of a
// transcript, without parsing them.
func isBookkeeping(raw []byte) bool { return bytes.HasPrefix(raw, []byte(`{"type":"api-`)) }

// Time returns when the line was written, or else the start of the Unix epoch.
func (l *Line) Time() time.Time {
	at, err := time.Parse(time.RFC3339Nano, l.Timestamp)
	if err != nil {
		return time.Unix(0, 0)
	}
	return at
}

// Block returns the block that makes or answers a call, or an empty one.
func (l *Line) Block(callID string) Block {
	for _, block := range l.Message.Content {
		if block.Type == "tool_use" && block.ID == callID || block.Type == "tool_result" && block.ToolUseID == callID {
			return block
		}
	}
	return Block{}
}

// Text returns what a line says, without what Claude added for the model.
func (l *Line) Text() string {
	blocks := l.Message.Content
	switch l.Type {
	case "attachment":
		blocks = l.Attachment.Prompt
	case "system":
		blocks = l.Content
	}
	var parts []string
	for _, block := range blocks {
		text := block.Text.String()
		switch {
		case block.Type == "image", block.Type == "document":
			parts = append(parts, "["+block.Type+"]")
		case text != "" && !strings.HasPrefix(text, "<system-reminder>") && !strings.HasPrefix(text, "<ide_"):
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}

// Tag returns what is between a tag and its end. Claude's markup is not XML: most
// of it is not escaped.
func Tag(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inner, _, _ := strings.Cut(rest, "</"+name+">")
	return inner
}
