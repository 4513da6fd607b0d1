package article

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxElements bounds the extractor's work. A larger page is converted whole.
	maxElements = 50_000
	// shortArticle is the length, in bytes, below which an extracted article is doubted.
	shortArticle = 200
)

// languageClass matches the ways in which highlighters name a language.
var languageClass = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*)([\w+#]+)`)
})

func fromHTML(source *page) (title, markdown string, err error) {
	document, err := html.Parse(strings.NewReader(source.text))
	if err != nil {
		return "", "", err
	}
	resolveLinks(document, source.url)
	simplifyCode(document)

	parser := readability.NewParser()
	parser.KeepClasses = true
	parser.MaxElemsToParse = maxElements
	article, _ := parser.ParseDocument(document, nil) // If it fails, the page is no article.
	content := article.Node
	if main := mainContent(document); content == nil || dropsContent(content, main) {
		content = main
	} else {
		dropTeasers(content, source.url)
	}
	foldCaptions(content)
	title = strings.TrimSpace(cmp.Or(article.Title(), textOf(first(document, "title")), textOf(first(document, "h1"))))
	demoteHeadings(content, title)

	toMarkdown := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	))
	toMarkdown.Register.RendererFor("sub", converter.TagTypeInline, renderScript, converter.PriorityEarly)
	toMarkdown.Register.RendererFor("sup", converter.TagTypeInline, renderScript, converter.PriorityEarly)
	converted, err := toMarkdown.ConvertNode(content)
	return title, string(converted), err
}

// renderScript keeps the tags of a subscript or superscript, without which 10³ would
// read as 103. A link to a footnote needs none.
func renderScript(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
	if first(node, "a") != nil {
		return converter.RenderTryNext
	}
	fmt.Fprintf(w, "<%s>", node.Data)
	ctx.RenderChildNodes(ctx, w, node)
	fmt.Fprintf(w, "</%s>", node.Data)
	return converter.RenderSuccess
}

// resolveLinks makes links absolute, and drops those that a reader cannot follow.
func resolveLinks(document *html.Node, location *url.URL) {
	if element := first(document, "base"); element != nil {
		if declared, err := location.Parse(dom.GetAttributeOr(element, "href", "")); err == nil {
			location = declared
		}
	}
	for node := range document.Descendants() {
		for i, attribute := range node.Attr {
			if !slices.Contains([]string{"href", "src", "data-src"}, attribute.Key) {
				continue
			}
			node.Attr[i].Val = ""
			if target, err := location.Parse(strings.TrimSpace(attribute.Val)); err == nil && slices.Contains([]string{"http", "https", "mailto"}, target.Scheme) {
				node.Attr[i].Val = target.String()
			}
		}
	}
}

// simplifyCode leaves each block its text and its language. The extractor would
// take a highlighter's "comment" spans for a page's comments.
func simplifyCode(document *html.Node) {
	for _, block := range all(document, "pre") {
		code := &html.Node{Type: html.ElementNode, DataAtom: atom.Code, Data: "code"}
		if language := languageOf(block); language != "" {
			code.Attr = []html.Attribute{{Key: "class", Val: "language-" + language}}
		}
		var text strings.Builder
		for node := range block.Descendants() {
			if node.Type == html.TextNode && node.Parent.DataAtom != atom.Button {
				text.WriteString(node.Data)
			} else if node.DataAtom == atom.Br || node.DataAtom == atom.Div && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
				text.WriteString("\n")
			}
		}
		code.AppendChild(&html.Node{Type: html.TextNode, Data: text.String()})
		for block.FirstChild != nil {
			block.RemoveChild(block.FirstChild)
		}
		block.Attr = nil
		block.AppendChild(code)
	}
}

func languageOf(block *html.Node) string {
	near := []*html.Node{cmp.Or(first(block, "code"), block), block}
	for wrapper := range block.Ancestors() {
		near = append(near, wrapper)
		if len(near) == 4 {
			break
		}
	}
	for _, node := range near {
		named := "language-" + cmp.Or(dom.GetAttributeOr(node, "data-language", ""), dom.GetAttributeOr(node, "data-lang", ""))
		if match := languageClass().FindStringSubmatch(named + " " + dom.GetAttributeOr(node, "class", "")); match != nil {
			return match[1]
		}
	}
	return ""
}

// mainContent strips a document down to what is not navigation.
func mainContent(document *html.Node) *html.Node {
	main := dom.FindFirstNode(document, func(node *html.Node) bool {
		return node.DataAtom == atom.Main || dom.GetAttributeOr(node, "role", "") == "main"
	})
	main = cmp.Or(main, first(document, "body"), document)
	for _, node := range dom.FindAllNodes(main, func(node *html.Node) bool {
		_, hidden := dom.GetAttribute(node, "hidden")
		return hidden || dom.GetAttributeOr(node, "role", "") == "navigation" ||
			slices.Contains([]string{"nav", "footer", "script", "style", "noscript", "template", "button", "svg"}, dom.NodeName(node))
	}) {
		dom.RemoveNode(node)
	}
	return main
}

// dropsContent notices a page that is no article, such as a reference whose
// parts are short or mostly links, of which the extractor keeps one part.
func dropsContent(article, main *html.Node) bool {
	length := func(node *html.Node) int { return len(strings.Join(strings.Fields(textOf(node)), " ")) }
	blockCount := func(root *html.Node) int {
		return len(dom.FindAllNodes(root, func(node *html.Node) bool { return node.DataAtom == atom.Pre || node.DataAtom == atom.Thead }))
	}
	return blockCount(article) < blockCount(main) && 2*length(article) > length(main) ||
		2*len(all(article, "pre")) < len(all(main, "pre")) ||
		length(article) < shortArticle
}

// dropTeasers removes paragraphs such as "Read more: <another headline>". Technical
// pages are spared, where a link on a line of its own is often the point.
func dropTeasers(article *html.Node, location *url.URL) {
	const labelWords, headlineWords = 2, 6
	if first(article, "pre") != nil {
		return
	}
	for _, paragraph := range all(article, "p") {
		link := first(paragraph, "a")
		if link == nil || !strings.Contains(dom.GetAttributeOr(link, "href", ""), "//"+location.Host+"/") {
			continue
		}
		linked := len(strings.Fields(textOf(link)))
		if linked >= headlineWords && len(strings.Fields(textOf(paragraph))) <= linked+labelWords {
			dom.RemoveNode(paragraph)
		}
	}
}

// foldCaptions makes a picture's caption its description, which is how Markdown
// writes one. Left as a paragraph, it would read as part of the text.
func foldCaptions(content *html.Node) {
	for _, figure := range all(content, "figure") {
		picture, caption := first(figure, "img"), first(figure, "figcaption")
		if picture == nil || caption == nil || dom.GetAttributeOr(picture, "src", "") == "" {
			continue
		}
		picture.Attr = []html.Attribute{
			{Key: "src", Val: dom.GetAttributeOr(picture, "src", "")},
			{Key: "alt", Val: strings.Join(strings.Fields(textOf(caption)), " ")},
		}
		dom.RemoveNode(caption)
	}
}

// demoteHeadings leaves the title as the only top-level heading.
func demoteHeadings(content *html.Node, title string) {
	// The extractor has demoted some already.
	if heading := first(content, "h2"); heading != nil && norm.NFC.String(strings.TrimSpace(textOf(heading))) == norm.NFC.String(title) {
		dom.RemoveNode(heading)
	}
	for i, heading := range all(content, "h1") {
		if text := strings.Trim(textOf(heading), " \n\t¶#"); i == 0 && strings.Contains(norm.NFC.String(title), norm.NFC.String(text)) {
			dom.RemoveNode(heading)
		}
		heading.Data, heading.DataAtom = "h2", atom.H2
	}
}

func all(root *html.Node, tag string) []*html.Node {
	return dom.FindAllNodes(root, func(node *html.Node) bool { return dom.NodeName(node) == tag })
}

func first(root *html.Node, tag string) *html.Node {
	return dom.FindFirstNode(root, func(node *html.Node) bool { return dom.NodeName(node) == tag })
}

func textOf(node *html.Node) string {
	if node == nil {
		return ""
	}
	return dom.CollectText(node)
}
