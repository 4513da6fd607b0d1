package render

import (
	"cmp"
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

// cutFrontMatter returns the HTML of a document's front matter, and the rest of it.
// YAML is a table, as on GitHub. TOML, and YAML that does not parse, are code.
func cutFrontMatter(source string) (rendered, rest string) {
	match := frontMatter().FindStringSubmatch(source)
	if match == nil {
		return "", source
	}
	rest = source[len(match[0]):]
	var parsed yaml.Node
	if err := yaml.Unmarshal([]byte(match[1]), &parsed); err == nil && len(parsed.Content) == 1 {
		return yamlHTML(parsed.Content[0]) + "\n", rest
	}
	language := "yaml"
	if source[0] == '+' {
		language = "toml"
	}
	return `<pre><code class="language-` + language + `">` + html.EscapeString(cmp.Or(match[1], match[2])) + "</code></pre>\n", rest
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
