package rules_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`]*`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	link        = regexp.MustCompile(`(?:\]\(| src=")([^)"\s]+)`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// readProse returns a Markdown file without its code blocks.
func readProse(t *testing.T, repository fs.FS, file string) string {
	source, err := fs.ReadFile(repository, file)
	expect.NoError(t, err)
	return codeBlock.ReplaceAllString(string(source), "")
}

// anchors returns the ids that GitHub gives to the headings of a text.
func anchors(prose string) (ids []string) {
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		ids = append(ids, strings.ReplaceAll(words, " ", "-"))
	}
	return ids
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	repository := os.DirFS(rig.Repository())
	manual, err := fs.Glob(repository, "docs/*.md")
	expect.NoError(t, err)

	headings := map[string][]string{}
	pages := append([]string{"README.md", "CONTRIBUTING.md", "CHANGELOG.md"}, manual...)
	for _, page := range pages {
		headings[page] = anchors(readProse(t, repository, page))
	}
	for _, page := range pages {
		prose := codeSpan.ReplaceAllString(readProse(t, repository, page), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if anchor != "" && !slices.Contains(headings[target], anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", page, match[1], target)
			}
		}
	}
}

func TestTheManualsIndexListsEveryPage(t *testing.T) {
	manual := os.DirFS(path.Join(rig.Repository(), "docs"))
	pages, err := fs.Glob(manual, "*.md")
	expect.NoError(t, err)
	index := readProse(t, manual, "README.md")
	for _, page := range pages {
		if page != "README.md" && !strings.Contains(index, "]("+page+")") {
			t.Errorf("docs/README.md does not list %s", page)
		}
	}
}
