// Package render turns Markdown into HTML that is safe to put in a page.
package render

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// anchorPrefix keeps a document's ids from standing in for the page's own.
const anchorPrefix = "md-"

// A document is one file being rendered.
type document struct {
	project, folder string
	anchors         map[string]int
	headings        []*pb.Heading
}

// Markdown renders a file's source. The file's path is absolute or relative to the
// project, and may be empty.
func Markdown(source, project, file string) (*pb.RenderMarkdownResponse, error) {
	unsafe, err := unsafeHTML(source)
	if err != nil {
		return nil, err
	}
	body := &html.Node{Type: html.ElementNode, DataAtom: atom.Body, Data: "body"}
	nodes, err := html.ParseFragment(strings.NewReader(sanitize(unsafe)), body)
	if err != nil {
		return nil, fault.Rejected.Because(reason.NestedTooDeeply, "The document cannot be rendered: %v.", err)
	}

	if inside, err := filepath.Rel(project, file); err == nil && filepath.IsAbs(file) {
		file = inside
	}
	d := &document{project: project, folder: path.Dir(file), anchors: map[string]int{}}
	var rendered strings.Builder
	for _, node := range nodes {
		d.rewrite(node)
		for descendant := range node.Descendants() {
			d.rewrite(descendant)
		}
		if err := html.Render(&rendered, node); err != nil {
			return nil, err
		}
	}
	return &pb.RenderMarkdownResponse{Html: rendered.String(), Headings: d.headings}, nil
}

func (d *document) rewrite(node *html.Node) {
	if node.Type != html.ElementNode {
		return
	}
	var rewritten []html.Attribute
	for _, attribute := range node.Attr {
		switch attribute.Key {
		case "href", "src":
			rewritten = append(rewritten, d.reference(attribute)...)
		case "id", "name":
			rewritten = append(rewritten, html.Attribute{Key: "id", Val: anchorPrefix + attribute.Val})
		default:
			rewritten = append(rewritten, attribute)
		}
	}
	node.Attr = rewritten

	switch node.DataAtom {
	case atom.Blockquote:
		markAlert(node)
	case atom.Input:
		node.Attr = append(node.Attr, html.Attribute{Key: "disabled"})
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		d.anchor(node)
	}
}

// reference returns what stands for an href or a src: nothing, if it leads out of
// the project without being a URL.
func (d *document) reference(attribute html.Attribute) []html.Attribute {
	target, err := url.Parse(attribute.Val)
	isImage := attribute.Key == "src"
	switch {
	case err != nil:
		return nil
	case (target.Scheme != "" || target.Host != "") && isImage:
		return []html.Attribute{{Key: "data-remote-src", Val: attribute.Val}}
	case target.Scheme != "" || target.Host != "":
		return []html.Attribute{attribute}
	case target.Path == "" && !isImage:
		return []html.Attribute{{Key: "href", Val: "#" + anchorPrefix + strings.ToValidUTF8(target.Fragment, "\uFFFD")}}
	}

	file := path.Join(d.folder, target.Path)
	if path.IsAbs(target.Path) {
		// Agents write whole paths, and READMEs write them from the project's root.
		file = path.Clean("." + target.Path)
		if inside, ok := strings.CutPrefix(target.Path, d.project+"/"); ok {
			file = path.Clean("./" + inside)
		}
	}
	if !filepath.IsLocal(file) {
		return nil
	}
	inProject := html.Attribute{Key: "data-project-path", Val: strings.ToValidUTF8(file, "\uFFFD")}
	if isImage {
		return []html.Attribute{inProject}
	}
	link := url.URL{Path: "/" + file}
	if target.Fragment != "" {
		link.Fragment = anchorPrefix + target.Fragment
	}
	return []html.Attribute{{Key: "href", Val: link.String()}, inProject}
}

// anchor names a heading as GitHub does, so that the links people wrote work.
func (d *document) anchor(heading *html.Node) {
	title := strings.TrimSpace(dom.CollectText(heading))
	slug := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, strings.TrimSpace(withEmojiNames(heading)))
	free := slug
	for d.anchors[free] > 0 {
		free = fmt.Sprint(slug, "-", d.anchors[slug])
		if d.anchors[free] > 0 {
			d.anchors[slug]++
		}
	}
	d.anchors[free]++
	id := anchorPrefix + free

	if own, ok := dom.GetAttribute(heading, "id"); ok {
		id = own
	} else {
		heading.Attr = append(heading.Attr, html.Attribute{Key: "id", Val: id})
	}
	d.headings = append(d.headings, &pb.Heading{Level: int32(heading.Data[1] - '0'), Text: title, Anchor: id})
}

func withEmojiNames(node *html.Node) string {
	if node.Type == html.TextNode {
		return node.Data
	}
	if name, ok := dom.GetAttribute(node, "data-emoji"); ok {
		return name
	}
	var text strings.Builder
	for child := range node.ChildNodes() {
		text.WriteString(withEmojiNames(child))
	}
	return text.String()
}

// markAlert moves a quote's first line into data-alert, if it is one such as [!NOTE].
func markAlert(quote *html.Node) {
	paragraph := dom.FirstChildElement(quote)
	if paragraph == nil || paragraph.DataAtom != atom.P || paragraph.FirstChild == nil || paragraph.FirstChild.Type != html.TextNode {
		return
	}
	first := paragraph.FirstChild
	marker, rest, hasRest := strings.Cut(first.Data, "\n")
	lineBreak := first.NextSibling
	if !hasRest && lineBreak != nil && lineBreak.DataAtom != atom.Br {
		return
	}
	for _, kind := range []string{"note", "tip", "important", "warning", "caution"} {
		if !strings.EqualFold(marker, "[!"+kind+"]") {
			continue
		}
		quote.Attr = append(quote.Attr, html.Attribute{Key: "data-alert", Val: kind})
		first.Data = rest
		switch {
		case hasRest:
		case lineBreak != nil:
			paragraph.RemoveChild(lineBreak)
		default:
			quote.RemoveChild(paragraph)
		}
	}
}
