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

const defaultTheme = `:root{--hb-background:#ffffff;--hb-surface:#f4f5f7;--hb-text:#1c1f24;--hb-muted:#5d6573;--hb-border:#d8dce2;` +
	`--hb-accent:#2458d3;--hb-font:system-ui,sans-serif;--hb-font-mono:ui-monospace,monospace}` +
	`@media (prefers-color-scheme:dark){:root{--hb-background:#15171b;--hb-surface:#1e2127;--hb-text:#e6e8ec;--hb-muted:#98a0ad;` +
	`--hb-border:#343944;--hb-accent:#7ea6ff}}`

// A layout is what one pass over a page tells about where to add to it.
type layout struct {
	version string
	isUTF8  bool
	// headEnd is zero if the page has no head.
	headEnd int64
	bom     string // its first two bytes
}

// inject adds the theme and the navigation script to a page as it is read.
func (s *Sandbox) inject(id string, p preview, r *resource) (err error) {
	l := p.layout
	if l.version != r.version {
		if l, err = measure(r); err != nil {
			return err
		}
		_ = s.update(id, func(p *preview) error { p.layout = l; return nil }) // It only saves the next block a pass.
	}

	theme, script := "", "\n<script>"+navigation+"</script>\n"
	if l.isUTF8 {
		r.mimeType += "; charset=utf-8"
		if l.headEnd > 0 {
			theme = themeStyle(p.theme)
		}
	}
	if order, ok := map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian}[l.bom]; ok {
		if script, err = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(script); err != nil {
			return err
		}
	}
	page := multiReaderAt{io.NewSectionReader(r.file, 0, l.headEnd), section(theme), io.NewSectionReader(r.file, l.headEnd, r.Size()-l.headEnd), section(script)}
	r.SectionReader = io.NewSectionReader(page, 0, r.Size()+int64(len(theme)+len(script)))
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
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return l, nil
	}
	if err != nil {
		return l, err
	}
	l.isUTF8 = true
	l.headEnd, err = findHeadEnd(whole())
	return l, err
}

// findHeadEnd tokenizes, since "</head>" may also stand in a script or a comment.
func findHeadEnd(page io.Reader) (int64, error) {
	tokens := html.NewTokenizer(page)
	for offset, inHead := int64(0), false; ; {
		kind := tokens.Next()
		length := int64(len(tokens.Raw()))
		name, _ := tokens.TagName()
		switch tag := string(name); {
		case kind == html.ErrorToken && !errors.Is(tokens.Err(), io.EOF):
			return 0, tokens.Err()
		case kind == html.StartTagToken && tag == "head":
			inHead = true
		case kind == html.ErrorToken, kind == html.EndTagToken && tag == "head", kind == html.StartTagToken && tag == "body":
			if !inHead {
				return 0, nil
			}
			return offset, nil
		}
		offset += length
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
