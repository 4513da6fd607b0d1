package sandbox

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

//go:embed navigation.js
var navigation string

//go:embed storage.js
var storage string

const defaultTheme = `:root{--hb-background:#ffffff;--hb-surface:#f4f5f7;--hb-text:#1c1f24;--hb-muted:#5d6573;--hb-border:#d8dce2;` +
	`--hb-accent:#2458d3;--hb-font:system-ui,sans-serif;--hb-font-mono:ui-monospace,monospace}` +
	`@media (prefers-color-scheme:dark){:root{--hb-background:#15171b;--hb-surface:#1e2127;--hb-text:#e6e8ec;--hb-muted:#98a0ad;` +
	`--hb-border:#343944;--hb-accent:#7ea6ff}}`

// A layout is what one pass over a page tells about where to add to it.
type layout struct {
	version string
	isUTF8  bool
	// preludeEnd is the first place for a script. headEnd is zero if the page has no head.
	preludeEnd, headEnd int64
	hasScript           bool
	bom                 string // its first two bytes
}

// inject adds the theme and our two scripts to a page as it is read.
func (s *Sandbox) inject(id string, p preview, r *resource) (err error) {
	l := p.layout
	if l.version != r.version {
		if l, err = measure(r); err != nil {
			return err
		}
		_ = s.update(id, func(p *preview) error { p.layout = l; return nil }) // It only saves the next block a pass.
	}

	theme, first, last := "", `<script id="hb-storage">`+storage+"</script>", "\n<script>"+navigation+"</script>\n"
	if l.isUTF8 {
		r.mimeType += "; charset=utf-8"
		if l.headEnd > 0 {
			theme = themeStyle(p.theme)
		}
	}
	if !l.hasScript { // It may still have handlers in attributes.
		first, last = "", last+first
	}
	if order, ok := map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian}[l.bom]; ok {
		first = ""
		if last, err = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(last); err != nil {
			return err
		}
	}
	part := func(from, to int64) *io.SectionReader { return io.NewSectionReader(r.file, from, to-from) }
	headEnd := max(l.headEnd, l.preludeEnd)
	page := multiReaderAt{part(0, l.preludeEnd), section(first), part(l.preludeEnd, headEnd), section(theme), part(headEnd, r.Size()), section(last)}
	r.SectionReader = io.NewSectionReader(page, 0, r.Size()+int64(len(first)+len(theme)+len(last)))
	r.version += fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(theme)))
	return nil
}

func themeStyle(theme map[string]string) string {
	var chosen strings.Builder
	for _, name := range slices.Sorted(maps.Keys(theme)) {
		fmt.Fprintf(&chosen, ":root{--hb-%s:%s}", name, theme[name])
	}
	return `<style id="hb-theme">` + defaultTheme + chosen.String() + `</style>`
}

func measure(r *resource) (layout, error) {
	whole := func() io.Reader { return io.NewSectionReader(r.file, 0, r.Size()) }
	bom, _ := io.ReadAll(io.LimitReader(whole(), 2))
	l := layout{version: r.version, bom: string(bom)}
	_, err := io.Copy(io.Discard, transform.NewReader(whole(), encoding.UTF8Validator))
	l.isUTF8 = err == nil
	if err != nil && !errors.Is(err, encoding.ErrInvalidUTF8) {
		return l, err
	}
	err = l.findPlaces(whole())
	return l, err
}

// findPlaces tokenizes, since a tag's text may also stand in a script or a comment.
func (l *layout) findPlaces(page io.Reader) error {
	tokens := html.NewTokenizer(page)
	inPrelude, inHead, pastHead := true, false, false
	for offset := int64(0); !pastHead || !l.hasScript; {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		name, _ := tokens.TagName()
		tag, opens := string(name), kind == html.StartTagToken || kind == html.SelfClosingTagToken
		if kind == html.ErrorToken && !errors.Is(tokens.Err(), io.EOF) {
			return tokens.Err()
		}
		if inPrelude {
			length, whole := preludeIn(kind, tag, raw)
			l.preludeEnd, inPrelude = offset+int64(length), whole
		}
		switch {
		case opens && tag == "script":
			l.hasScript = true
		case opens && tag == "meta" && !l.isUTF8 && !pastHead && strings.Contains(strings.ToLower(raw), "charset"):
			// No header names this page's encoding, and a reader looks for it only near the start.
			l.preludeEnd = offset + int64(len(raw))
		case opens && tag == "head":
			inHead = true
		case kind == html.ErrorToken, kind == html.EndTagToken && tag == "head", opens && tag == "body":
			if inHead && !pastHead {
				l.headEnd = offset
			}
			pastHead = true
		}
		if kind == html.ErrorToken {
			break
		}
		offset += int64(len(raw))
	}
	return nil
}

// preludeIn returns how much of a token must stay before any script. One before the doctype
// would change the page's mode, and one before the charset could push that out of sight. A
// policy of the page's own comes after, or it might forbid ours.
func preludeIn(kind html.TokenType, tag, raw string) (length int, whole bool) {
	switch {
	case kind == html.TextToken:
		rest := strings.TrimLeft(raw, "\uFEFF \t\r\n\f")
		return len(raw) - len(rest), rest == ""
	case kind == html.DoctypeToken, kind == html.CommentToken, kind == html.StartTagToken && (tag == "html" || tag == "head"),
		tag == "meta" && !strings.Contains(strings.ToLower(raw), "content-security-policy"):
		return len(raw), true
	default:
		return 0, false
	}
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// multiReaderAt reads several sections as one.
type multiReaderAt []*io.SectionReader

func (m multiReaderAt) ReadAt(buffer []byte, offset int64) (n int, err error) {
	for _, part := range m {
		if offset >= part.Size() {
			offset -= part.Size()
			continue
		}
		want := int(min(int64(len(buffer)-n), part.Size()-offset))
		got, err := part.ReadAt(buffer[n:n+want], offset)
		n += got
		offset = 0
		if got < want {
			return n, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		if n == len(buffer) {
			return n, nil
		}
	}
	return n, io.EOF
}
