package render

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	emoji "github.com/yuin/goldmark-emoji"
	emojiast "github.com/yuin/goldmark-emoji/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// Of the parsers for one character, goldmark tries the lowest priority first. Its own
// for emphasis has 500.
var converter = sync.OnceValue(func() goldmark.Markdown {
	tex, linkify := newTeXRules(), newLinkifyParser()
	return goldmark.New(
		goldmark.WithExtensions(extension.TaskList, extension.Footnote,
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			emoji.New(emoji.WithRenderingMethod(emoji.Func), emoji.WithRendererFunc(renderEmoji))),
		goldmark.WithParserOptions(
			parser.WithBlockParsers(util.Prioritized(formulaBlockParser{tex}, 750)),
			parser.WithInlineParsers(
				util.Prioritized(formulaParser{tex}, 150),
				util.Prioritized(delimiterParser{parser.NewEmphasisParser()}, 450),
				util.Prioritized(delimiterParser{extension.NewStrikethroughParser()}, 450),
				util.Prioritized(unspacedLinkParser{linkify}, 900),
				util.Prioritized(linkify, 999),
			),
		),
		goldmark.WithRendererOptions(
			html.WithUnsafe(), // READMEs use HTML, and the sanitizer judges all of it.
			renderer.WithNodeRenderers(
				util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 500),
				util.Prioritized(formulaRenderer{}, 500),
			),
		),
	)
})

// CommonMark ends a line at a lone CR too, and goldmark does not.
var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// unsafeHTML converts Markdown, and keeps whatever HTML is in it.
func unsafeHTML(source string) (string, error) {
	matter, body := CutFrontMatter(lineEndings.Replace(strings.TrimPrefix(source, "\uFEFF")))
	converted := bytes.NewBufferString(matter.html())
	if err := converter().Convert([]byte(body), converted); err != nil {
		return "", fmt.Errorf("convert Markdown: %w", err)
	}
	return converted.String(), nil
}

// renderEmoji keeps the name, from which GitHub makes a heading's anchor.
func renderEmoji(w util.BufWriter, _ []byte, node *emojiast.Emoji, _ *emoji.RendererConfig) {
	shown := ":" + string(node.ShortName) + ":"
	if node.Value.IsUnicode() {
		shown = string(node.Value.Unicode)
	}
	fmt.Fprintf(w, `<span data-emoji="%s">%s</span>`, node.ShortName, shown)
}
