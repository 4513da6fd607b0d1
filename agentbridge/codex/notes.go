package codex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Codex's terminal, app and editor extension put sections of notes before a prompt, and
// then one of these lines.
var requestHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^## My request(?: for Codex)?:[ \t\r]*$`)
})

// These begin the sections.
var (
	contextHeadings = []string{
		"# Context from my IDE setup:", "# Selected text:", "# Applications mentioned by the user:", "# MCP app context:",
		"# In app browser:", "<in-app-browser-context ", "# Chrome tabs:", "# Worktree instructions:",
		"# Failing PR checks:", "# Pull request merge conflict:", "## Pull request fix:", "## Pull request merge task:",
		"## Auto resolve merge:", "## Code review guidelines:",
		"## Prior conversation with Codex:", "## Referenced chats with Codex:", "## Referenced ChatGPT conversation:",
	}
	fileHeadings = []string{"# Files mentioned by the user:", "# Files pasted by the user:"}
	// commentHeadings are of sections that have the user's own words among the app's.
	commentHeadings = []string{"# Diff comments:", "# Browser comments:", "# Response annotations:", "<page-comment-context>"}
)

// withoutNotes returns what the user wrote in a prompt: the request, and then the files that
// they attached and their comments. Nothing escapes the request, so it begins at the first
// line that could head it, and a prompt that does not begin with a known section stays whole.
func withoutNotes(prompt string) string {
	heading := requestHeading().FindStringIndex(prompt)
	if heading == nil {
		return prompt
	}
	var kept strings.Builder
	keep := func(line string) string { return line }
	known := false
	for line := range strings.Lines(prompt[:heading[0]]) {
		begins := func(prefix string) bool { return strings.HasPrefix(line, prefix) }
		switch {
		case slices.ContainsFunc(contextHeadings, begins):
			keep = func(string) string { return "" }
		case slices.ContainsFunc(fileHeadings, begins):
			keep = attachedFile
		case slices.ContainsFunc(commentHeadings, begins):
			keep = func(line string) string { return line }
		case !known && strings.TrimSpace(line) != "":
			return prompt
		}
		known = known || strings.TrimSpace(line) != ""
		kept.WriteString(keep(line))
	}
	request := strings.Trim(prompt[heading[1]:], "\r\n")
	written := strings.Trim(request+paragraphBreak+strings.TrimSpace(kept.String()), "\n")
	return cmp.Or(written, prompt)
}

// attachedFile returns what stands for a line such as "## a.png: /tmp/a.png", or "".
func attachedFile(line string) string {
	file, ok := strings.CutPrefix(strings.TrimSpace(line), "## ")
	if !ok {
		return ""
	}
	return "[" + file + "]\n"
}
