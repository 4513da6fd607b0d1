package render

import (
	"html"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// frontMatter needs a closing line, and a key on its first line that is no comment,
// so that a document may still start with a rule.
var frontMatter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:---[ \t]*\n((?:#.*\n)*["']?[\pL_$][\pL\pN_ .-]*["']?:\s(?s:.*?))(?m:^(?:---|\.\.\.)[ \t]*$)` +
		`|\+\+\+[ \t]*\n((?s:.*?))(?m:^\+\+\+[ \t]*$))`)
})

// FrontMatter is the block of YAML or TOML at the start of a document.
type FrontMatter struct{ Language, Text string }

// CutFrontMatter splits a document whose lines end in LF. Without front matter, the
// first result is empty.
func CutFrontMatter(source string) (matter FrontMatter, rest string) {
	match := frontMatter().FindStringSubmatch(source)
	if match == nil {
		return FrontMatter{}, source
	}
	rest = source[len(match[0]):]
	if source[0] == '+' {
		return FrontMatter{"toml", match[2]}, rest
	}
	return FrontMatter{"yaml", match[1]}, rest
}

// html makes a table of YAML, as GitHub does. TOML, and YAML that does not parse, are code.
func (f FrontMatter) html() string {
	if f.Text == "" {
		return ""
	}
	var parsed yaml.Node
	if f.Language == "yaml" && yaml.Unmarshal([]byte(f.Text), &parsed) == nil && len(parsed.Content) == 1 {
		return yamlHTML(parsed.Content[0]) + "\n"
	}
	return `<pre><code class="language-` + f.Language + `">` + html.EscapeString(f.Text) + "</code></pre>\n"
}

func yamlHTML(node *yaml.Node) string {
	var out strings.Builder
	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			out.WriteString("<tr><th>" + yamlHTML(node.Content[i]) + "</th><td>" + yamlHTML(node.Content[i+1]) + "</td></tr>")
		}
		return "<table>" + out.String() + "</table>"
	case yaml.SequenceNode:
		for _, item := range node.Content {
			out.WriteString("<li>" + yamlHTML(item) + "</li>")
		}
		return "<ul>" + out.String() + "</ul>"
	case yaml.AliasNode:
		return "*" + html.EscapeString(node.Value) // Expanded, a few lines could fill the memory.
	default:
		return html.EscapeString(node.Value)
	}
}
