package transcript

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A note is an element that Claude, a hook or an editor adds to a prompt for the model.
// Nothing escapes what the user types, so only a whole element at either end of a text
// counts as one, and in doubt the text stays.
type note struct{ opening, closing string }

var notes = []note{
	{"<system-reminder>", "</system-reminder>"},
	{"<local-command-caveat>", "</local-command-caveat>"},
	{"<session-start-hook>", "</session-start-hook>"},
	{"<user-prompt-submit-hook>", "</user-prompt-submit-hook>"},
	{"<post-tool-use-hook>", "</post-tool-use-hook>"},
	{"<ide_opened_file>", "</ide_opened_file>"},
	{"<ide_selection>", "</ide_selection>"},
	{"<ide_diagnostics>", "</ide_diagnostics>"},
	{"<browser_instruction>", "</browser_instruction>"},
	{`<browser tabGroupId="`, "</browser>"},
	{`<terminal name="`, "</terminal>"},
}

// editorsWords begin what an editor says of a file or a selection.
const editorsWords = "The user "

// withoutNotes returns a text as it is unless it has a note at its start or end.
func withoutNotes(text string) string {
	for {
		shorter := text
		for _, n := range notes {
			shorter = n.trimEnd(n.trimStart(shorter))
		}
		if len(shorter) == len(text) {
			return text
		}
		text = shorter
	}
}

func (n note) trimStart(text string) string {
	body, opens := strings.CutPrefix(strings.TrimLeftFunc(text, unicode.IsSpace), n.opening)
	if !opens {
		return text
	}
	_, rest, closes := strings.Cut(body, n.closing)
	beside, below, _ := strings.Cut(rest, "\n")
	switch {
	case !closes:
		return text
	case strings.TrimSpace(beside) == "":
		return strings.TrimLeft(below, "\r\n")
	case opensNote(rest):
		return rest
	case !strings.HasPrefix(body, editorsWords):
		return text // A sentence that goes on after the element is about it.
	case n.opening == "<ide_selection>" && strings.HasSuffix(rest, n.closing) && !strings.Contains(rest, n.opening):
		return "" // The selected code has the end tag in it.
	default:
		return strings.TrimLeft(rest, " ")
	}
}

func (n note) trimEnd(text string) string {
	body, closes := strings.CutSuffix(strings.TrimRightFunc(text, unicode.IsSpace), n.closing)
	if !closes {
		return text
	}
	start := strings.LastIndex(body, "\n"+n.opening)
	if start < 0 || strings.Contains(body[start:], n.closing) {
		return text
	}
	return strings.TrimRight(body[:start], "\r\n")
}

func opensNote(text string) bool {
	return slices.ContainsFunc(notes, func(n note) bool { return strings.HasPrefix(text, n.opening) })
}

var paste = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)<pasted_content id="[0-9a-f]{4}">\n(.*?)\n?</pasted_content id="[0-9a-f]{4}">`)
})

// unwrapPastes takes off the tags with which Claude marks what the user pasted.
func unwrapPastes(text string) string {
	if !strings.Contains(text, "<pasted_content ") {
		return text
	}
	return paste().ReplaceAllString(text, "$1")
}
