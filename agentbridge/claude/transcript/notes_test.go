package transcript_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/agentbridge/claude/transcript"
	"github.com/homebase/homebase/test/expect"
)

// typed returns what the user is shown to have typed in a message, and checks that it is
// the title too.
func typed(t *testing.T, source string, texts ...string) string {
	t.Helper()
	blocks := make([]map[string]string, len(texts))
	for i, text := range texts {
		blocks[i] = map[string]string{"type": "text", "text": text}
	}
	content, err := json.Marshal(blocks)
	expect.NoError(t, err)
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	file := open(t, transcript.NewCache(), path, fmt.Sprintf(`{"type":"user","uuid":"a","promptSource":%q,"message":{"content":%s}}`, source, content))
	var shown strings.Builder
	for _, at := range file.Branch() {
		read, err := file.Line(at)
		expect.NoError(t, err)
		shown.WriteString(read.Typed())
	}
	summary, err := transcript.Summarize(path)
	expect.NoError(t, err)
	expect.Equal(t, "title", summary.Title, shown.String())
	return shown.String()
}

func TestNotesAreLeftOut(t *testing.T) {
	notes := []string{`<terminal name="zsh">$ ls</terminal>`, "<browser tabGroupId=\"1\">\na tab\n</browser>"}
	for tag := range strings.FieldsSeq(`system-reminder local-command-caveat session-start-hook user-prompt-submit-hook
		post-tool-use-hook ide_opened_file ide_selection ide_diagnostics browser_instruction`) {
		notes = append(notes, "<"+tag+">a.go is\nopen.</"+tag+">")
	}
	const words = "  fix <b>it</b>\n\n直して"
	for _, note := range notes {
		for _, texts := range [][]string{
			{note + "\n" + words}, {words + "\n\n" + note + "\n"}, {note, words, note},
			{note + notes[0] + "\r\n\r\n" + words + "\r\n" + note + "\r\n" + note},
		} {
			expect.Equal(t, fmt.Sprintf("%q", texts), typed(t, "sdk", texts...), words)
		}
		expect.Equal(t, "a note alone", typed(t, "", note), "")
		expect.Equal(t, "one that the user sent", typed(t, "sdk", note), note)
		expect.Equal(t, "one that the user typed", typed(t, "typed", note+"\nWhy?"), note+"\nWhy?")
	}
}

func TestMarkupGivesWayToWhatWasTyped(t *testing.T) {
	const opened = "<ide_opened_file>The user opened a.go.</ide_opened_file>"
	for want, texts := range map[string][]string{
		"fix it":                 {opened + " fix it"},
		"is </ide_opened_file>":  {opened + " is </ide_opened_file>"},
		"explain":                {"<ide_selection>The user selected: cut(`</ide_selection>`)</ide_selection>", "explain"},
		"see\na\nb\nok":          {"see\n<pasted_content id=\"0a1f\">\na\nb\n</pasted_content id=\"0a1f\">\nok"},
		"/fix a</command-args>b": {opened + "\n<command-name>/fix</command-name>\n<command-args>a</command-args>b</command-args>"},
		"!echo '</bash-input>'":  {"<bash-input>echo '</bash-input>'</bash-input>"},
		"# use tabs":             {"<user-memory-input>use tabs</user-memory-input>"},
	} {
		expect.Equal(t, want, typed(t, "", texts...), want)
	}
}

func TestWordsThatLookLikeMarkupStay(t *testing.T) {
	for _, text := range []string{
		"<ide_opened_file> is never closed", "<ide_config>mine</ide_config>\nvalidate this", "<terminal>mine</terminal>\nvalidate this",
		"<system-reminder>this</system-reminder> is what I see", "strip <system-reminder>these</system-reminder>",
		"<system-reminder>a</system-reminder> ends with </system-reminder>", "before\n<system-reminder>a</system-reminder>\nafter",
		"```\n<ide_selection>a</ide_selection>\n```", "<command-name>/x</command-name> shows in my log", "<bash-input> is a tag",
		"<bash-stdout>a</bash-stdout> why?", "<local-command-stdout> leaks", "<task-notification> is what?",
		"[Request interrupted by user] keeps appearing", "<pasted_content>mine</pasted_content>",
	} {
		for _, source := range []string{"", "sdk", "typed"} {
			expect.Equal(t, "from "+source, typed(t, source, text), text)
		}
	}
}

func TestWhatWasTypedBesideAnImageStaysWhole(t *testing.T) {
	const content = `[{"type":"text","text":"Why this?\n<system-reminder>a</system-reminder>"},{"type":"image"}]`
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	file := open(t, transcript.NewCache(), path, `{"type":"user","uuid":"a","promptSource":"typed","message":{"content":`+content+`}}`)
	read, err := file.Line(file.Branch()[0])
	expect.NoError(t, err)
	expect.Equal(t, "the prompt", read.Typed(), "Why this?\n<system-reminder>a</system-reminder>\n[image]")
}
