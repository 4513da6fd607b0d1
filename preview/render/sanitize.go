package render

import (
	"regexp"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
)

var sanitizer = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.UGCPolicy()
	policy.AllowElements("kbd", "center")
	policy.AllowAttrs("title").Globally()
	policy.AllowAttrs("alt").OnElements("img")
	policy.AllowAttrs("name").OnElements("a")
	policy.AllowAttrs("width", "height").Matching(regexp.MustCompile(`^\d+(\.\d+)?(px|%)?$`)).OnElements("img")
	policy.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("p", "div", "h1", "h2", "h3", "h4", "h5", "h6")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^language-[\w+#.-]+$`)).OnElements("code")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^math$`)).OnElements("span")
	policy.AllowAttrs("data-emoji").Matching(regexp.MustCompile(`^[\w+-]+$`)).OnElements("span")
	policy.AllowAttrs("role").Matching(regexp.MustCompile(`^doc-endnotes$`)).OnElements("div")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	policy.AllowAttrs("checked").OnElements("input")
	return policy.RequireNoReferrerOnFullyQualifiedLinks(true)
})

var (
	// hidingTag matches the tags whose content is not read as HTML, or is dropped with them.
	hidingTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<(/?)(script|style|title|textarea|xmp|plaintext|iframe|frame|frameset|object|no(?:embed|frames|script|style))[\s/>]`)
	})
	spacedAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:src|href)="[^"<> ]+ [^"<>]*[^"<> ]"`) })
)

// sanitize leaves only the HTML that can neither run nor restyle a page.
func sanitize(unsafe string) string {
	// A browser takes a space in an address, and the sanitizer does not.
	unsafe = spacedAddress().ReplaceAllStringFunc(unsafe, strings.NewReplacer(" ", "%20").Replace)
	return sanitizer().Sanitize(escapeUnclosed(unsafe))
}

// escapeUnclosed makes text of a tag such as <title> that a sentence only mentions.
// It would otherwise take the rest of the document with it.
func escapeUnclosed(unsafe string) string {
	tags := hidingTag().FindAllStringSubmatchIndex(unsafe, -1)
	name := func(tag []int) string { return strings.ToLower(unsafe[tag[4]:tag[5]]) }
	lastClosed := map[string]int{}
	for _, tag := range tags {
		if closes := tag[3] > tag[2]; closes {
			lastClosed[name(tag)] = tag[1]
		}
	}
	var escaped strings.Builder
	copied := 0
	for _, tag := range tags {
		if tag[0] >= lastClosed[name(tag)] {
			escaped.WriteString(unsafe[copied:tag[0]] + "&lt;")
			copied = tag[0] + 1
		}
	}
	return escaped.String() + unsafe[copied:]
}
