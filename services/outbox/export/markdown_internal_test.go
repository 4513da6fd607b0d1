package export

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"

	"github.com/homebase/homebase/test/expect"
)

func TestNoTextSwallowsWhatFollows(t *testing.T) {
	for _, text := range []string{
		"```go\nopen", "~~~\nopen", "  ```\nindented", "````\n```\n", "one\r```\ropen", "<!-- open", "<script>\nopen", "```\nclosed\n```", "- item", "*",
	} {
		for _, add := range []func(*document, string){
			(*document).prose, (*document).quote, (*document).aside, func(d *document, text string) { d.code("sh", text) },
		} {
			var d document
			add(&d, text)
			d.block("## Next")
			var html strings.Builder
			expect.NoError(t, goldmark.Convert([]byte(unixLines(d.String())), &html))
			expect.Contains(t, d.String(), html.String(), "<h2>Next</h2>")
		}
	}
}

func TestWellFormedProseIsKept(t *testing.T) {
	const nested = "````md\n```\n````"
	var d document
	d.prose(nested)
	expect.Equal(t, "document", d.String(), nested+"\n\n")
}
