package render_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/homebase/homebase/preview/render"
	"github.com/homebase/homebase/test/expect"
)

// outline reduces HTML to the form that the cases have: its tags and its text.
func outline(html string) string {
	for _, step := range [][2]string{
		{`(?s)<span class="math">(.*?)</span>`, "<math>$1</math>"},
		{`(?s)<blockquote data-alert.*?>(.*?)</blockquote>`, "<alert>$1</alert>"},
		{`<(\w+)[^>]*>`, "<$1>"},
		{`</?div>`, ""},
		{`(>)\n+|(<input>) `, "$1$2"},
		{`\n+(<|$)`, "$1"},
		{`&#34;`, `"`},
	} {
		html = regexp.MustCompile(step[0]).ReplaceAllString(html, step[1])
	}
	return html
}

// The web client runs the same cases on its parser of replies, where a case's "reply"
// stands in for its "want".
func TestCasesSharedWithReplies(t *testing.T) {
	table, err := os.ReadFile("testdata/cases.json")
	expect.NoError(t, err)
	var cases []struct{ Markdown, Want string }
	expect.NoError(t, json.Unmarshal(table, &cases))
	for _, c := range cases {
		t.Run(c.Markdown, func(t *testing.T) {
			rendered, err := render.Markdown(c.Markdown, "", "")
			expect.NoError(t, err)
			expect.Equal(t, "HTML", outline(rendered.GetHtml()), c.Want)
		})
	}
}

func TestOurOwnDocsReadRight(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	expect.NoError(t, err)
	code := regexp.MustCompile(`(?s)<code.*?</code>`)
	for _, page := range append(pages, "../../README.md", "../../CONTRIBUTING.md") {
		source, err := os.ReadFile(page)
		expect.NoError(t, err)
		rendered, err := render.Markdown(string(source), "/project", strings.TrimPrefix(page, "../../"))
		expect.NoError(t, err)
		prose := code.ReplaceAllString(rendered.GetHtml(), "")
		expect.Lacks(t, page, prose, "&lt;img", "&lt;br&gt;", "&lt;!--", "**", "](", `class="math"`, "<del>", "data-emoji", "<a rel")
	}
}

func TestTheSearchForAFormulasEndIsBounded(t *testing.T) {
	rendered, err := render.Markdown("$$\n\n"+strings.Repeat("word\n\n", 4000)+"$$", "", "")
	expect.NoError(t, err)
	expect.Equal(t, "formulas", strings.Count(rendered.GetHtml(), `class="math"`), 0)
}
