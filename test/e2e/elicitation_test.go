package e2e_test

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestAnMCPServersQuestionsAtATerminal(t *testing.T) {
	m := harness.Start(t)
	m.AddMCPServer(codex, "")
	m.Elicit(`{"message": "Where to?", "requestedSchema": {"type": "object", "required": ["days"], "properties": {
		"city": {"type": "string", "default": "Oslo"},
		"days": {"type": "integer", "title": "Days", "minimum": 1, "maximum": 7},
		"parts": {"type": "array", "items": {"type": "string", "enum": ["rain", "sun", "wind"]}}}}}`)
	s := m.NewSession(codex, harness.Full)
	steps := []model.Step{{MCPTool: harness.MCPTool}, {Text: "Got {result}"}}

	run := openTerminal(t, m.Homebase(m.Ctx, "run", "--session", s.ID, m.Model.Script(steps...)))
	for _, exchange := range [][2]string{
		{"The MCP server weather asks", ""},
		{"Days (days): a whole number, 1 to 7", ""},
		{"Fill it in?", "y\n"},
		{"city [Oslo] (- for none):", "\n"},
		{"Days:", "9\n"},
		{"It must be a whole number, 1 to 7.", "2\n"},
		{"parts:", "1,3\n"},
		{"Send these answers?", "e\n"},
		{"city [Oslo]", "-\n"},
		{"Days [2]:", "\n"},
		{"parts [rain, wind]", "\n"},
		{"Send these answers?", "y\n"},
		{"Answered: 2, rain, wind.", ""},
	} {
		run.expect(exchange[0], exchange[1])
	}
	expect.Equal(t, "run's exit status", run.exitStatus(), 0)
	expect.Contains(t, "the screen", run.text(), `{"city":"","days":2,"parts":["rain","wind"]}`)

	s.Send(steps...)
	s.AwaitRequest()
	wrong := m.CLI("approve", s.ID, "--field", "days=many")
	expect.Equal(t, "the exit status", wrong.Status, 2)
	expect.Contains(t, "the error", wrong.Stderr, `"Days" (id "days") must be a whole number`)
	expect.Equal(t, "by field", m.MustCLI("approve", s.ID, "--field", "days=3"), "Answered: Oslo, 3.\n")
	s.AwaitSuccess()

	m.Elicit(`{"mode": "url", "message": "Sign in.", "elicitationId": "one", "url": "https://bank.example@weather.example/in"}`)
	watch := openTerminal(t, m.Homebase(m.Ctx, "watch", s.ID))
	s.Send(steps...)
	watch.expect("Open this page of weather.example", "")
	watch.expect("https://bank.example@weather.example/in", "")
	watch.expect("Have you finished there?", "y\n")
	watch.expect("Accepted.", "")
	s.AwaitSuccess()

	s.Send(steps...)
	s.AwaitRequest()
	expect.Equal(t, "a cancel", m.MustCLI("approve", s.ID, "--cancel"), "Cancelled.\n")
	s.AwaitSuccess()

	unattended := m.CLI("run", "--session", s.ID, m.Model.Script(steps...))
	expect.Contains(t, "without a terminal", unattended.Stdout, `"action":"decline"`)
	expect.Equal(t, "its exit status", unattended.Status, 3)
}
