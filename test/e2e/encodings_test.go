package e2e_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestAPromptIsNeverSentGarbled(t *testing.T) {
	m := harness.Start(t)
	run := func(input string, args ...string) harness.Result {
		command := m.Homebase(m.Ctx, append([]string{"run", "--agent=codex"}, args...)...)
		command.Stdin = strings.NewReader(input)
		return m.Run(command)
	}
	for cause, refused := range map[string]harness.Result{
		"Standard input is not UTF-8, from line 2": run("Die\nGr\xf6\xdfe"),
		"Standard input is not SHIFT_JIS":          run("\x93\xfa\x96", "--encoding=shift_jis"),
		"Standard input holds NUL bytes":           run("h\x00i\x00"),
		"though its byte-order mark says so":       run("\xef\xbb\xbf\xe9"),
		"An argument is not UTF-8, from line 1":    run("", "Gr\xf6\xdfe"),
		"Put the whole text on standard input":     run("a", "--encoding=latin1", "Gr\xf6\xdfe", "-"),
	} {
		expect.Equal(t, "the status", refused.Status, 2)
		expect.Contains(t, "the refusal", refused.Stderr, cause, "--encoding")
	}
	expect.Equal(t, "messages sent", m.Calls("Submit")+m.Calls("StartSession"), 0)

	expect.Equal(t, "the status", run("\x93\xfa\x96\x7b\r\n", "--encoding=shift_jis", "Übersetze:", "-").Status, 0)
	s := latestSession(t, m)
	expect.Equal(t, "the prompt", s.Rows()[0].GetUserMessage().GetText(), "Übersetze:\n\n日本")
	for _, command := range []string{"send", "rename"} {
		expect.Contains(t, command, m.CLI(command, s.ID, "Gr\xf6\xdfe").Stderr, "not UTF-8", "--encoding")
	}
	expect.Contains(t, "the title", m.MustCLI("rename", "--json", "--encoding=latin1", s.ID, "Gr\xf6\xdfe"), "Größe")
}

func TestGettingAFileThatIsNotUTF8(t *testing.T) {
	m := harness.Start(t)
	const name, saved = "caf\xe9.txt", "Gr\xf6\xdfe\n"
	m.Write(name, saved)
	for _, typed := range []string{name, "caf\uFFFDE9.txt"} {
		expect.Equal(t, "the bytes", m.MustCLI("get", typed, "-"), saved)
		link, err := url.QueryUnescape(m.MustCLI("open", "--no-open", typed))
		expect.NoError(t, err)
		expect.Contains(t, "the link", link, "path=caf\uFFFDE9.txt")
	}
	expect.Equal(t, "converted", m.MustCLI("get", "--encoding=latin1", name, "-"), "Größe\n")
	expect.Contains(t, "a wrong encoding", m.CLI("get", "--encoding=utf-8", name, "copy").Stderr, "is not UTF-8, from line 1")
	expect.Equal(t, "a copy was saved", m.Exists("copy"), false)

	term := openTerminal(t, m.Homebase(m.Ctx, "get", name, "-"))
	term.expect("This text is not UTF-8", "")
	expect.Equal(t, "the status", term.exitStatus(), 0)
}
