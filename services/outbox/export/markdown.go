package export

import (
	"strings"
)

// A document is Markdown whose blocks cannot run into each other, whatever their
// text.
type document struct{ strings.Builder }

func (d *document) block(markdown string) { d.WriteString(markdown + "\n\n") }

// prose is an agent's own Markdown. A quote ends a fence that was left open.
func (d *document) prose(markdown string) {
	switch {
	case strings.Count("\n"+markdown, "\n```")%2 == 1:
		d.quote(markdown)
	case markdown != "":
		d.block(strings.TrimSpace(markdown))
	}
}

func (d *document) quote(text string) {
	if text = strings.TrimSpace(text); text != "" {
		d.block("> " + strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(text))
	}
}

func (d *document) aside(text string) {
	if text = inline(text); text != "" {
		d.block("*" + text + "*")
	}
}

func (d *document) code(language, text string) {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if fence := strings.Repeat("`", longest+1); text != "" {
		d.block(fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence)
	}
}

// inline spells plain text as one line of Markdown.
func inline(text string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if strings.ContainsRune("\\`*_[]<>&~#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
