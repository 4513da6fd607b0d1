package render

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	extensionast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// These bound the search for the end of a formula, within a paragraph and on lines of
// its own. Each opener starts another search.
const (
	maxFormulaBytes      = 4000
	maxFormulaBlockBytes = 4 * maxFormulaBytes
)

var (
	kindFormula      = ast.NewNodeKind("Formula")
	kindFormulaBlock = ast.NewNodeKind("FormulaBlock")
)

// A formula is TeX within a paragraph, as it was written, with its delimiters.
type formula struct {
	ast.BaseInline
	written string
}

func (*formula) Kind() ast.NodeKind              { return kindFormula }
func (f *formula) Dump(source []byte, level int) { ast.DumpHelper(f, source, level, nil, nil) }

// A formulaBlock is TeX on lines of its own, which may look like lists or headings.
type formulaBlock struct {
	ast.BaseBlock
	closer string
}

func (*formulaBlock) Kind() ast.NodeKind              { return kindFormulaBlock }
func (*formulaBlock) IsRaw() bool                     { return true }
func (f *formulaBlock) Dump(source []byte, level int) { ast.DumpHelper(f, source, level, nil, nil) }

// texRules tells TeX from prices, shell variables and escaped brackets. The web
// client has the same rules for replies, and testdata/cases.json holds both to them.
type texRules struct{ opener, command, sign, word, notDollarMath, variable *regexp.Regexp }

func newTeXRules() *texRules {
	return &texRules{
		opener:        regexp.MustCompile("^(?:\\$[$`]?|" + `\\[(\[]|\\begin\{([a-zA-Z]+\*?)\})`),
		command:       regexp.MustCompile(`\\[a-zA-Z,;]|\^|_\{`),
		sign:          regexp.MustCompile(`(?:^|[^\\])[_=+<>]`),
		word:          regexp.MustCompile(`[a-zA-Z]{3}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]`),
		notDollarMath: regexp.MustCompile("[`\"\n]|[/:(,，。、；]$|^[,.;:?!)/，。]"),
		variable:      regexp.MustCompile(`^[\w{(]`),
	}
}

// delimiters returns the opener that source starts with, if any, and its closer.
func (r *texRules) delimiters(source []byte) (opener, closer string) {
	match := r.opener.FindSubmatch(source)
	if match == nil {
		return "", ""
	}
	switch opener = string(match[0]); opener {
	case "$", "$$":
		return opener, opener
	case "$`":
		return opener, "`$"
	case `\(`:
		return opener, `\)`
	case `\[`:
		return opener, `\]`
	default:
		return opener, `\end{` + string(match[1]) + "}"
	}
}

// isMath judges what stands between two delimiters.
func (r *texRules) isMath(opener, body, after string) bool {
	isPriceRange := opener[0] == '$' && strings.HasPrefix(after, "$") // As in $$-$$$.
	if strings.TrimSpace(body) == "" || isPriceRange {
		return false
	}
	spaceFirst, spaceLast := util.IsSpace(body[0]), util.IsSpace(body[len(body)-1])
	padded := spaceFirst && spaceLast
	command, sign, word := r.command.MatchString(body), r.sign.MatchString(body), r.word.MatchString(body)
	switch opener {
	case "$":
		if r.notDollarMath.MatchString(body) || r.variable.MatchString(after) {
			return false
		}
		if spaceFirst || spaceLast {
			return padded && command
		}
		return command || sign || !word || !strings.ContainsAny(body, " ，。")
	case "$$":
		return command || sign || !word || !spaceFirst && !spaceLast
	case `\(`:
		return command || sign || padded || !word
	case `\[`:
		return command || padded || sign && !word
	default:
		return true
	}
}

// indexUnescaped is strings.Index, but for a match that a backslash escapes.
func indexUnescaped(source, closer string) int {
	for i := 0; i < len(source); i++ {
		if strings.HasPrefix(source[i:], closer) {
			return i
		}
		if source[i] == '\\' {
			i++
		}
	}
	return -1
}

type formulaParser struct{ *texRules }

func (formulaParser) Trigger() []byte { return []byte(`$\`) }

func (p formulaParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	opener, closer := p.delimiters(line)
	if opener == "" || opener == "$" && p.endsWord(block.PrecendingCharacter()) {
		return nil
	}
	block.Advance(len(opener))
	var body strings.Builder
	for line, _ = block.PeekLine(); line != nil && body.Len() < maxFormulaBytes; line, _ = block.PeekLine() {
		rest := string(line[:min(len(line), maxFormulaBytes)])
		end := indexUnescaped(rest, closer)
		if end < 0 {
			body.WriteString(rest)
			block.AdvanceLine()
			continue
		}
		body.WriteString(rest[:end])
		if !p.isMath(opener, body.String(), rest[end+len(closer):]) {
			return nil
		}
		block.Advance(end + len(closer))
		written := opener + body.String() + closer
		if parent.Kind() == extensionast.KindTableCell {
			written = strings.ReplaceAll(written, `\|`, "|")
		}
		return &formula{written: written}
	}
	return nil
}

func (formulaParser) endsWord(r rune) bool {
	return r == '$' || r <= 'z' && util.IsAlphaNumeric(byte(r))
}

type formulaBlockParser struct{ *texRules }

func (formulaBlockParser) Trigger() []byte                             { return []byte(`$\`) }
func (formulaBlockParser) CanInterruptParagraph() bool                 { return true }
func (formulaBlockParser) CanAcceptIndentedLine() bool                 { return false }
func (formulaBlockParser) Close(ast.Node, text.Reader, parser.Context) {}

func (p formulaBlockParser) Open(_ ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	line = bytes.TrimSpace(line)
	opener, closer := p.delimiters(line)
	if opener != "$$" && opener != `\[` && !strings.HasPrefix(opener, `\begin`) {
		return nil, parser.NoChildren
	}
	rest := line[len(opener):]
	startsFormula := len(rest) == 0 || len(opener) > 2 || p.command.Match(rest) || !p.word.Match(rest) && p.sign.Match(rest)
	later := reader.Source()[segment.Stop:]
	later = later[:min(len(later), maxFormulaBlockBytes)]
	endsLater := !bytes.Contains(rest, []byte(closer)) && bytes.Contains(later, []byte(closer))
	if !startsFormula || !endsLater || withinFormula(context.LastOpenedBlock().Node, reader.Source()) {
		return nil, parser.NoChildren
	}
	node := &formulaBlock{closer: closer}
	node.Lines().Append(segment.TrimLeftSpace(reader.Source()))
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

// withinFormula reports whether a block is a paragraph with a formula still open.
func withinFormula(block ast.Node, source []byte) bool {
	if !ast.IsParagraph(block) {
		return false
	}
	lines := block.Lines()
	if lines.Len() == 0 || lines.At(lines.Len()-1).Stop-lines.At(0).Start > maxFormulaBytes {
		return false // Each line would count the whole paragraph again.
	}
	written := string(lines.Value(source))
	return strings.Count(written, "$$")%2 == 1 || strings.Count(written, `\[`) > strings.Count(written, `\]`)
}

func (formulaBlockParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	block, ok := node.(*formulaBlock)
	if !ok {
		return parser.Close
	}
	line, segment := reader.PeekLine()
	end := indexUnescaped(string(line), block.closer)
	if end < 0 {
		block.Lines().Append(segment)
		reader.AdvanceToEOL()
		return parser.Continue | parser.NoChildren
	}
	end += len(block.closer)
	block.Lines().Append(segment.WithStop(segment.Start + end - segment.Padding))
	reader.Advance(end)
	return parser.Close
}

// formulaRenderer marks formulas, and leaves typesetting to the client.
type formulaRenderer struct{}

func (formulaRenderer) RegisterFuncs(functions renderer.NodeRendererFuncRegisterer) {
	functions.Register(kindFormula, renderFormula)
	functions.Register(kindFormulaBlock, renderFormula)
}

func renderFormula(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	span := func(written []byte) string {
		return `<span class="math">` + string(util.EscapeHTML(written)) + "</span>"
	}
	var err error
	if inline, ok := node.(*formula); ok {
		_, err = w.WriteString(span([]byte(inline.written)))
	} else {
		_, err = w.WriteString("<p>" + span(node.Lines().Value(source)) + "</p>\n")
	}
	return ast.WalkContinue, err
}
