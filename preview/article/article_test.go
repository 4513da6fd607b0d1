package article_test

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/homebase/homebase/preview/article"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

var prose = strings.Repeat("<p>The committee met on a rainy Tuesday, and talked at length about bridges, budgets and the price of paint.</p>", 12)

func captured(t *testing.T, page string) string {
	t.Helper()
	read, err := article.Read(t.Context(), &pb.ReadWebPageRequest{Url: "https://name:password@docs.example/guide/page", Html: &page})
	expect.NoError(t, err)
	return read.GetMarkdown()
}

func TestArticleKeepsItsStructure(t *testing.T) {
	markdown := captured(t, `<title>On bridges</title><nav><a href="/">Home</a><a href="/shop">Shop</a></nav>
		<article><h1>On bridges</h1>`+prose+`<h1>Figures</h1><p>See <a href="../more?a=1#b">more</a> and <a href="javascript:x()">this</a>, as the committee did.</p>
		<table><tr><th>Span</th><th>Cost</th></tr><tr><td>a|b</td><td>1<br>2</td></tr></table>
		<div class="highlight highlight-source-go"><pre><span class="comment">// Add.</span>
x := a &lt; b</pre></div><pre><code class="hljs language-python">pass</code></pre><p><img src="pic.png" alt="Pic"></p>`+prose+`</article>
		<footer>Copyright and cookies</footer>`)
	expect.Contains(t, "Markdown", markdown, "# On bridges\n\nThe committee", "\n## Figures", "[more](https://docs.example/more?a=1#b)",
		"| Span | Cost |", `| a\|b | 1`, "```go\n// Add.\nx := a < b\n```", "```python\npass\n```", "![Pic](https://docs.example/guide/pic.png)")
	expect.Lacks(t, "Markdown", markdown, "Shop", "cookies", "javascript", "password", "\n# ")
}

func TestArticleLosesTeasersAndKeepsCaptions(t *testing.T) {
	markdown := captured(t, prose+`<p>Read more: <a href="/other">Ten things that you never knew about paint</a></p>
		<p><a href="https://source.example/paper">The whole study on the price of paint</a></p>
		<figure><img src="/b.jpg"><figcaption>The bridge, <i>painted</i>.</figcaption></figure>`+prose)
	expect.Contains(t, "Markdown", markdown, "The whole study", "![The bridge, painted.](https://docs.example/b.jpg)")
	expect.Lacks(t, "Markdown", markdown, "Ten things")
}

func TestArticleKeepsPowersAndIndices(t *testing.T) {
	markdown := captured(t, `<p>10<sup class="x">3</sup> of H<sub>2</sub>O<sup><a href="#n">1</a></sup>`)
	expect.Contains(t, "Markdown", markdown, "10<sup>3</sup> of H<sub>2</sub>O[1](")
}

func TestTitleShowsOnceHoweverItsAccentsAreStored(t *testing.T) {
	expect.Lacks(t, "Markdown", captured(t, "<title>Cafe\u0301</title><h1>Caf\u00e9</h1>"+prose), "##")
}

func TestPagesThatAreNoArticle(t *testing.T) {
	var reference strings.Builder
	reference.WriteString(`<title>API</title><nav>Menu</nav><main><section><h2>Overview</h2>` + prose + `</section>`)
	for i := range 8 {
		fmt.Fprintf(&reference, `<div class="related"><h3><a href="#f%d">f%[1]d</a></h3><pre>func f%[1]d()</pre></div>`, i)
	}
	expect.Contains(t, "a reference", captured(t, reference.String()), "The committee", "func f0()", "func f7()")
	expect.Contains(t, "a list of links", captured(t, `<h1>Index</h1><ul><li><a href="a">One</a><li><a href="b">Two</a></ul>`), "# Index", "- [Two](https://docs.example/guide/b)")
	expect.Equal(t, "an empty page", captured(t, ""), "# page\n\n\n")
}

func TestFetching(t *testing.T) {
	var reached atomic.Bool
	second := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer second.Close()
	routes := http.NewServeMux()
	serve := func(path, contentType, body string) {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			fmt.Fprint(w, body)
		})
	}
	serve("/latin", "text/html; charset=iso-8859-1", "<p>caf\xe9 <a href=x>x</a>")
	serve("/meta", "text/html", "<meta charset=shift_jis><p>\x93\xfa\x96\x7b")
	serve("/notes.txt", "text/plain; charset=utf-8", "a  *b*\r\n```")
	serve("/README.md", "text/plain; charset=utf-8", "# Tool\n\nIt *works*.")
	ascii := strings.Repeat("1", 2000)
	serve("/data", "application/json", ascii+"é")
	serve("/long", "text/markdown", ascii+"é")
	serve("/unsaid", "text/html", "<!--"+ascii+"--><p>é and è")
	serve("/unsaid.txt", "text/plain", ascii+"é")
	serve("/western", "text/html", "<meta charset=windows-1252><p>\xe9")
	serve("/wide", "text/html", "\xff\xfe<\x00p\x00>\x00\xe9\x00")
	serve("/post", "text/markdown", "\uFEFF---\rby: me\r---\r# Post\r\rText")
	serve("/paper", "application/pdf", "%PDF")
	routes.Handle("/deep/moved", http.RedirectHandler("/latin", http.StatusFound))
	routes.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	routes.Handle("/away", http.RedirectHandler(second.URL, http.StatusFound))
	routes.HandleFunc("/bomb", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		_, _ = packed.Write(make([]byte, 11<<20))
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	read := func(url string, allow bool) string {
		page, err := article.Read(t.Context(), &pb.ReadWebPageRequest{Url: url, AllowPrivateAddress: allow})
		return page.GetMarkdown() + expect.Reason(nil, err)
	}

	for path, want := range map[string]string{
		"/deep/moved": "# latin\n\ncafé [x](" + server.URL + "/x)\n",
		"/meta":       "# meta\n\n日本\n",
		"/notes.txt":  "# notes.txt\n\n``````\na  *b*\n```\n``````\n",
		"/README.md":  "# Tool\n\nIt *works*.\n",
		"/data":       "# data\n\n```json\n" + ascii + "é\n```\n",
		"/long":       "# long\n\n" + ascii + "é\n",
		"/unsaid":     "# unsaid\n\né and è\n",
		"/unsaid.txt": "# unsaid.txt\n\n```\n" + ascii + "é\n```\n",
		"/western":    "# western\n\né\n",
		"/wide":       "# wide\n\né\n",
		"/post":       "# Post\n\n```yaml\nby: me\n```\n\nText\n",
		"/paper":      "NOT_A_PAGE",
		"/absent":     "FETCH_FAILED",
		"/loop":       "FETCH_FAILED",
		"/bomb":       "PAGE_TOO_LARGE",
		"/away":       "PRIVATE_ADDRESS",
	} {
		expect.Equal(t, path, read(server.URL+path, true), want)
	}
	expect.Equal(t, "not allowed", read(second.URL, false), "PRIVATE_ADDRESS")
	expect.Equal(t, "by name", read(strings.Replace(second.URL, "127.0.0.1", "localhost", 1), false), "PRIVATE_ADDRESS")
	expect.Equal(t, "a file", read("file:///etc/hosts", true), "INVALID_URL")
	expect.Equal(t, "reached the second server", reached.Load(), false)
}
