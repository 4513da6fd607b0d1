package render_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/preview/render"
	"github.com/homebase/homebase/test/expect"
)

func FuzzMarkdownRunsAndFetchesNothing(f *testing.F) {
	for _, seed := range []string{
		"# a\n[b](../c#d) ![e](//f/g) [h](%ff)", "[a](javascript:b) <img src=x onerror=y>", "<svg><style><img src=x></style></svg><table><form><a id=a href='/../x'>",
		"---\na: [b]\n---\n> [!NOTE]\n>\t$$\n>\t<b>\n>\t$$ c\n\n- 见https://a.b。**甲。**乙 ~a~ $<i>$ \\(a\n\tb\\) 给a@b.c <title> :tada:",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		rendered, err := render.Markdown(strings.ToValidUTF8(source, ""), "/project", "docs/a.md")
		if expect.Reason(nil, err) == "NESTED_TOO_DEEPLY" {
			return
		}
		expect.NoError(t, err)
		_, err = proto.Marshal(rendered)
		expect.NoError(t, err)
		for tokens := html.NewTokenizer(strings.NewReader(rendered.GetHtml())); tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			active := token.Type != html.TextToken && slices.Contains([]string{"script", "style", "iframe", "object", "embed", "link", "form", "base", "meta"}, token.Data)
			if active || slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
				return a.Key == "src" || a.Key == "style" || strings.HasPrefix(a.Key, "on") || a.Key == "data-project-path" && !filepath.IsLocal(a.Val) ||
					a.Key == "href" && strings.HasPrefix(strings.ToLower(a.Val), "javascript:")
			}) {
				t.Fatalf("it has %v", token)
			}
		}
	})
}
