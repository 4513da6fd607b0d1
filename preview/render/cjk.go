package render

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/text/width"
)

// A delimiterParser corrects where emphasis and strikethrough may open and close.
// CommonMark expects a space beside punctuation, which Chinese, Japanese and Korean
// do not write, and GitHub takes the tildes of two ranges for a pair.
type delimiterParser struct{ parser.InlineParser }

func (p delimiterParser) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	run, ok := p.InlineParser.Parse(parent, block, context).(*parser.Delimiter)
	if !ok {
		return nil
	}
	after := ' '
	if rest, _ := block.PeekLine(); len(rest) > 0 {
		after, _ = utf8.DecodeRune(rest)
	}
	if run.Char == '~' {
		run.Processor = equalRuns{run.Processor}
	}
	switch {
	case run.Char == '~' && run.Length == 1:
		run.CanOpen = unicode.IsSpace(before) && unicode.IsLetter(after)
		run.CanClose = run.CanClose && !unicode.In(after, unicode.Letter, unicode.Number)
	case isCJK(before) || isCJK(after):
		run.CanOpen = run.CanOpen || util.IsPunctRune(after)
		run.CanClose = run.CanClose || util.IsPunctRune(before)
	}
	return run
}

// equalRuns keeps one tilde from closing two.
type equalRuns struct{ parser.DelimiterProcessor }

func (equalRuns) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char && opener.OriginalLength == closer.OriginalLength
}

func isCJK(r rune) bool {
	switch width.LookupRune(r).Kind() {
	case width.EastAsianWide, width.EastAsianFullwidth, width.EastAsianHalfwidth:
		return true
	default:
		return unicode.In(r, unicode.Hangul, unicode.Variation_Selector)
	}
}

// addressRest is what follows the scheme of a bare address. With no space to end it,
// CJK text belongs to an address only where it starts one of its parts.
const addressRest = `[\w\[](?:[/=#_+-][\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー々]+|` +
	`[!#-;=?-_a-~\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Thai}\pM])*`

func newLinkifyParser() parser.InlineParser {
	return extension.NewLinkifyParser(
		extension.WithLinkifyURLRegexp(regexp.MustCompile(`^(?:https?|ftp)://`+addressRest)),
		extension.WithLinkifyWWWRegexp(regexp.MustCompile(`^www\.`+addressRest)),
	)
}

// An unspacedLinkParser finds the addresses that no space comes before. goldmark
// calls a parser only at punctuation, so this one steps back from an address's first.
type unspacedLinkParser struct{ linkify parser.InlineParser }

func (unspacedLinkParser) Trigger() []byte { return []byte(":.@") }

func (p unspacedLinkParser) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	line, position := block.Position()
	previous, ok := parent.LastChild().(*ast.Text)
	if !ok || previous.Segment.Stop != position.Start {
		return nil
	}
	written := previous.Segment.Value(block.Source())
	start := position.Start - addressStartLength(written, block.Peek())
	if start == position.Start {
		return nil
	}
	block.SetPosition(line, position.WithStart(start))
	link := p.linkify.Parse(parent, block, context)
	if link != nil {
		previous.Segment.Stop = start
	}
	return link
}

// addressStartLength says how many bytes at the end of written may begin an address
// that goes on with next.
func addressStartLength(written []byte, next byte) int {
	const maxLocalPart = 64
	written = written[max(0, len(written)-maxLocalPart-utf8.UTFMax):]
	before := bytes.TrimRightFunc(written, func(r rune) bool {
		return r < utf8.RuneSelf && util.IsAlphaNumeric(byte(r)) || next == '@' && strings.ContainsRune(".+-", r)
	})
	word := string(written[len(before):])
	last, _ := utf8.DecodeLastRune(before)
	if next == ':' && (word == "http" || word == "https") || isCJK(last) && (next == '@' || word == "www") {
		return len(word)
	}
	return 0
}
