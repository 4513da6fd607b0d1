package transcript

import (
	"strings"
	"time"
)

// A Line is one line of a transcript.
type Line struct {
	Object
	UUID string
	Kind Kind
	// Blocks are the parts of what it says.
	Blocks []Block

	message, attachment Object
}

// A Block is one part of a message.
type Block struct {
	Object
	Type string
	// CallID is set if it makes or answers a call.
	CallID string
}

// parse returns nil for a line that a crash has torn. The line shares raw's memory,
// but its strings do not.
func parse(raw Value) *Line {
	l := &Line{Object: raw.Object()}
	if l.Object == nil {
		return nil
	}
	// The others are Claude's bookkeeping, and most of a transcript.
	l.UUID = l.Get("uuid").String()
	if l.UUID == "" {
		return l
	}
	l.message = l.Get("message").Object()
	l.attachment = l.Get("attachment").Object()
	content := l.message.Get("content")
	switch l.Get("type").String() {
	case "attachment":
		content = l.attachment.Get("prompt")
	case "system":
		content = l.Get("content")
	}
	if content.IsString() {
		l.Blocks = []Block{{Object: Object{{Value("text"), content}}, Type: "text"}}
	}
	for _, element := range content.Elements() {
		block := element.Object()
		l.Blocks = append(l.Blocks, Block{block, block.Get("type").String(), block.Get("id").String() + block.Get("tool_use_id").String()})
	}
	l.Kind = l.kind()
	return l
}

// Time returns when the line was written, or else the start of the Unix epoch.
func (l *Line) Time() time.Time {
	at, err := time.Parse(time.RFC3339Nano, l.Get("timestamp").String())
	if err != nil {
		return time.Unix(0, 0)
	}
	return at
}

// ClientIDs returns the ids with which the messages in a line were sent.
func (l *Line) ClientIDs() []string {
	ids := []string{l.UUID}
	for _, id := range l.Get("mergedSendUuids").Elements() {
		ids = append(ids, id.String())
	}
	return ids
}

// Block returns the block that makes or answers a call, or an empty one.
func (l *Line) Block(callID string) Block {
	for _, block := range l.Blocks {
		if block.CallID == callID {
			return block
		}
	}
	return Block{}
}

// Text returns what a line says, without the notes that were added for the model.
func (l *Line) Text() string {
	source := l.Get("promptSource").String()
	// Claude's own terminal puts no note in the block that has what was typed.
	if l.Get("type").String() == "assistant" || source == "typed" && l.textBlocks() == 1 {
		return l.WholeText()
	}
	text := l.join(withoutNotes)
	if text == "" && source != "" && source != "system" {
		return l.WholeText() // Someone sent it, and it says nothing else.
	}
	return text
}

func (l *Line) textBlocks() (count int) {
	for _, block := range l.Blocks {
		if block.Type == "text" {
			count++
		}
	}
	return count
}

// WholeText is Text with the notes.
func (l *Line) WholeText() string {
	return l.join(func(text string) string { return text })
}

func (l *Line) join(filter func(string) string) string {
	var parts []string
	for _, block := range l.Blocks {
		if block.Type == "image" || block.Type == "document" {
			parts = append(parts, "["+block.Type+"]")
		} else if text := filter(block.Get("text").String()); text != "" {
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

// outerTag is Tag for what the user typed, which may hold the tag's own end.
func outerTag(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	return rest[:max(0, strings.LastIndex(rest, "</"+name+">"))]
}
