package codex

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestWithoutNotes(t *testing.T) {
	const editor = "# Context from my IDE setup:\n\n## Active file: a.go\n\n## Active selection of the file:\n# a comment\n"
	const comments = "# Diff comments:\n\n## User Comment 1\nFile: a.go\nComment:\nrename this"
	for prompt, want := range map[string]string{
		editor + "## My request for Codex:\nfix it\n":                                          "fix it",
		editor + "## My request:\n  indented\n\nfix it":                                        "  indented\n\nfix it",
		"# Chrome tabs:\r\n- one\r\n\r\n## My request:\r\n直して\r\n":                             "直して",
		"## My request for Codex:\nfix it":                                                     "fix it",
		editor + "## My request:\nwhat is\n## My request:\nfor?":                               "what is\n## My request:\nfor?",
		"\n" + editor + comments + "\n\n## My request:\nand test":                              "and test\n\n" + comments,
		comments + "\n# In app browser:\n- open\n## My request:\n\n":                           comments,
		"# Files pasted by the user:\n\n## a: /t/a\n\nRead.\n## My request:\nsee":              "see\n\n[a: /t/a]",
		"<in-app-browser-context source=\"x\">\n</in-app-browser-context>\n## My request:\ngo": "go",
	} {
		expect.Equal(t, prompt, withoutNotes(prompt), want)
	}
	for _, prompt := range []string{
		"", "fix it", editor, editor + "## My request:\n", "Why do I see this?\n" + editor + "## My request:\nfix it",
		"# Plan\nAll mine.\n## My request:\nfix it", editor + "say ## My request: twice", "<environment_context>mine</environment_context>",
	} {
		expect.Equal(t, "what stays whole", withoutNotes(prompt), prompt)
	}
}
