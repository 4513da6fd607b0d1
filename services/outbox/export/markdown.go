package export

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
)

// A document is Markdown whose blocks cannot run into each other, whatever their
// text.
type document struct{ strings.Builder }

func (d *document) block(markdown string) { d.WriteString(markdown + "\n\n") }

// prose is an agent's own Markdown. A quote ends a block that it left open.
func (d *document) prose(markdown string) {
	switch markdown = strings.TrimSpace(unixLines(markdown)); {
	case markdown == "":
	case leftOpen(markdown):
		d.quote(markdown)
	default:
		d.block(markdown)
	}
}

// leftOpen reports whether a fence or raw HTML would swallow what comes next.
func leftOpen(markdown string) bool {
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	return blocks.Parse(source.NewReader([]byte(markdown+"\n\n---"))).LastChild().Kind() != ast.KindThematicBreak
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func (d *document) quote(text string) {
	if text = strings.TrimSpace(text); text != "" {
		d.block("> " + strings.ReplaceAll(unixLines(text), "\n", "\n> "))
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
