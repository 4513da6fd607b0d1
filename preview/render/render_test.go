package render_test

import (
	"testing"

	"github.com/homebase/homebase/preview/render"

	"github.com/homebase/homebase/test/expect"
)

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"~~a~~ www.example.com":                    `<del>a</del> <a href="http://www.example.com" rel="nofollow noreferrer">`,
		"|a|\n|-:|\n|b|":                           `<td align="right">b</td>`,
		"- [x] done":                               `<input checked="" type="checkbox" disabled=""/> done`,
		"# a\rb\r\nc":                              "a</h1>\n<p>b\nc</p>",
		"3. third":                                 `<ol start="3">`,
		"```c++\n<b>\n```":                         `<code class="language-c++">&lt;b&gt;`,
		"<details><summary>More</summary>":         `<details><summary>More</summary>`,
		"# Größe & *Form*\n# Größe & Form":         `<h1 id="md-größe--form-1">`,
		"[up](#größe)":                             `href="#md-größe"`,
		"note[^1]\n\n[^1]: text":                   `href="#md-fn:1"`,
		"[a](<../my notes.md#top>)":                `<a href="/my%20notes.md#md-top" data-project-path="my notes.md"`,
		"[a](/src/main.go)":                        `data-project-path="src/main.go"`,
		"[a](/code/shop/src/main.go)":              `data-project-path="src/main.go"`,
		"![a](img/b.png)":                          `<img data-project-path="docs/img/b.png" alt="a"/>`,
		`<img src="//cdn.example/b.png" width=20>`: `<img data-remote-src="//cdn.example/b.png" width="20"/>`,
		"![a](../../outside.png)":                  `<img alt="a"/>`,
		"\uFEFF# a":                                `<h1 id="md-a">`,
		"# a\n# a\n# a-1\n# a":                     `<h1 id="md-a-1-1">a-1</h1>` + "\n" + `<h1 id="md-a-2">`,
		"# :tada: News":                            `<h1 id="md-tada-news"><span data-emoji="tada">🎉</span> News`,
		`<a name="old"></a>`:                       `<a id="md-old">`,
		"[a](web.md#keys)":                         `href="/docs/web.md#md-keys"`,
		`<h1 align="center">a</h1>`:                `<h1 align="center"`,
		`<img src="a b.png" width="76%" height="20px" alt="Step 1: 50% & more?">`: `"docs/a b.png" width="76%" height="20px" alt="Step 1: 50% &amp; more?"`,
		"> [!TIP]\n> a":     `<blockquote data-alert="tip">`,
		`<p id="location">`: `<p id="md-location">`,
	} {
		rendered, err := render.Markdown(source, "/code/shop", "/code/shop/docs/guide.md")
		expect.NoError(t, err)
		expect.Contains(t, source, rendered.GetHtml(), want)
	}
}

func TestHostileMarkdownStaysText(t *testing.T) {
	rendered, err := render.Markdown(`<script>alert(1)</script><img src=x onerror=alert(1)>

[a](javascript:alert(1)) <a href="JaVaScRiPt:alert(1)" data-project-path=".env">b</a> ![c](data:text/html,alert)
<iframe src="https://example.com"></iframe><form action="/rpc"><input type="text"></form><p style="position:fixed">
<svg onload=alert(1)><style>*{}</style></svg>`, "/code/shop", "README.md")
	expect.NoError(t, err)
	expect.Lacks(t, "HTML", rendered.GetHtml(), "alert", "<iframe", "<form", "style", " src=", ".env", `"text"`)
}
