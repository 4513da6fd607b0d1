package conformance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

const (
	everyField = `{"message": "Where to?", "requestedSchema": {"type": "object", "required": ["city", "days"], "properties": {
		"city": {"type": "string", "title": "City", "description": "Its name.", "minLength": 2, "maxLength": 20},
		"days": {"type": "integer", "title": "Days", "minimum": 1, "maximum": 7},
		"email": {"type": "string", "format": "email"},
		"from": {"type": "string", "format": "date"},
		"height": {"type": "number", "default": 1.5},
		"hourly": {"type": "boolean", "default": true},
		"map": {"type": "string", "enum": ["r", "s"], "enumNames": ["Radar", "Satellite"]},
		"parts": {"type": "array", "maxItems": 2, "items": {"type": "string", "enum": ["rain", "sun", "wind"]}},
		"places": {"type": "array", "items": {"anyOf": [{"const": "p", "title": "Paris, TX"}, {"const": "o", "title": "Oslo"}]}},
		"source": {"type": "string", "enum": ["model", "station"], "default": "station"},
		"unit": {"type": "string", "oneOf": [{"const": "c", "title": "Celsius"}, {"const": "f", "title": "Fahrenheit"}]}}}}`
	noFields   = `{"message": "Go on?", "requestedSchema": {"type": "object", "properties": {}}}`
	signInLink = `{"mode": "url", "message": "Sign in.", "elicitationId": "one", "url": "https://weather.example/in?a=1"}`
)

// serverGot waits for the run's end, and returns what the test MCP server was last told.
func serverGot(t *testing.T, s *harness.Session) harness.Object {
	t.Helper()
	s.AwaitSuccess()
	var result string
	for _, row := range s.Rows() {
		if call := row.GetToolCall(); call != nil {
			result = call.GetResult()
		}
	}
	return harness.Decode(t, result)
}

func TestAnMCPServersForm(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.AddMCPServer(agent, "")
		m.Elicit(everyField)
		s := m.NewSession(agent, harness.Ask)
		s.Send(model.Step{MCPTool: harness.MCPTool})
		expect.Contains(t, "the first request", s.Answer(harness.Always).GetToolCall().GetName(), "weather")
		request := s.AwaitRequest()
		expect.Equal(t, "who asks", request.GetQuestionnaire().GetElicitation(), &pb.Elicitation{Server: "weather", Message: "Where to?"})
		expect.Equal(t, "the first field", request.GetQuestionnaire().GetQuestions()[0], &pb.Question{
			Id: "city", Text: "City", Description: "Its name.", Type: pb.AnswerType_ANSWER_TYPE_TEXT,
			Minimum: new(2.0), Maximum: new(20.0), Hint: "text, 2 to 20 characters",
		})

		answer := &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: harness.Allow}
		for want, answers := range map[string]map[string]string{
			`"City" (id "city") needs an answer.`:                {"days": "2"},
			`"Days" (id "days") must be a whole number, 1 to 7.`: {"city": "Oslo", "days": "8"},
			`The request has no question with id "town".`:        {"town": "Oslo", "days": "2"},
		} {
			answer.Answers = answers
			response, err := m.Respond(m.Ctx, answer)
			expect.Equal(t, "the reason", expect.Reason(response, err), "INVALID_ANSWERS")
			expect.Contains(t, "the error", fmt.Sprint(err), want)
		}

		answer.Answers = map[string]string{
			"city": "Tromsø", "days": "2", "from": "2030-12-31", "hourly": "No", "map": "Radar",
			"parts": "rain, wind", "places": "Paris, TX, Oslo", "unit": "Celsius",
		}
		response, err := m.Respond(m.Ctx, answer)
		expect.NoError(t, err)
		expect.Equal(t, "overruled", response.GetOverruled(), false)
		expect.Equal(t, "a recorded default", response.GetAnswers()["source"], "station")
		expect.Equal(t, "the result", serverGot(t, s), harness.Decode(t, `{"action": "accept", "content": {
			"city": "Tromsø", "days": 2, "from": "2030-12-31", "height": 1.5, "hourly": false, "map": "r",
			"parts": ["rain", "wind"], "places": ["p", "o"], "source": "station", "unit": "c"}}`))
		expect.Contains(t, "the export", m.MustCLI("export", s.ID), "*The MCP server weather asks: Where to?*\n\n*City*\n\n> Tromsø", "*Accepted*")
	})
}

func TestFullModeAnswersNoMCPServer(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.AddMCPServer(agent, "")
		s := m.NewSession(agent, harness.Full)
		ask := func(params string) {
			m.Elicit(params)
			s.Send(model.Step{MCPTool: harness.MCPTool})
		}
		for _, c := range []struct {
			params   string
			decision pb.Decision
			action   string
		}{
			{everyField, harness.Deny, "decline"},
			{everyField, pb.Decision_DECISION_CANCEL, "cancel"},
			{noFields, harness.Allow, "accept"},
			{signInLink, harness.Allow, "accept"},
		} {
			ask(c.params)
			expect.Equal(t, "who asks", s.Answer(c.decision).GetQuestionnaire().GetElicitation().GetServer(), "weather")
			expect.Equal(t, "the action", serverGot(t, s)["action"], any(c.action))
		}
		expect.Contains(t, "the export", m.MustCLI("export", s.ID), "*Declined*", "*Cancelled*", "```\nhttps://weather.example/in?a=1\n```")
		// Codex keeps a link's completion to itself.
		if agent == pb.Agent_AGENT_CLAUDE {
			const completed = "notice The MCP server weather says that you have finished on its page."
			s.AwaitRow(completed)
			expect.Equal(t, "completions", strings.Count(strings.Join(s.Outline(), "\n"), completed), 1)
		}

		ask(strings.Replace(signInLink, "https", "ftp", 1))
		expect.Equal(t, "the action", serverGot(t, s)["action"], any("decline"))
		s.AwaitRow("notice The MCP server weather asked a question that cannot be shown, so it was declined: its link is not an http or https address.")

		ask(everyField)
		request := s.AwaitRequest()
		s.Stop()
		expect.Eventually(t, "the form to expire", func() bool {
			return slices.ContainsFunc(s.Rows(), func(row *pb.Row) bool {
				return row.GetId() == request.GetId() && row.GetState() == pb.RowState_ROW_STATE_INTERRUPTED
			})
		})
	})
}

func TestALinkThatAToolFailsWith(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.AddMCPServer(agent, "Sunny.")
		m.Elicit("[" + signInLink + "]")
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{MCPTool: harness.MCPTool})
		if agent == pb.Agent_AGENT_CODEX {
			// It asks nothing, and reports the error as it is.
			s.AwaitSuccess()
			expect.Contains(t, "the timeline", strings.Join(s.Outline(), "\n"), "tool(FAILED)", "https://weather.example/in?a=1")
			return
		}
		expect.Equal(t, "the host", s.Answer(harness.Allow).GetQuestionnaire().GetElicitation().GetHost(), "weather.example")
		s.AwaitSuccess()
		s.AwaitRow("tool Sunny.")
	})
}

// The policy that lets MCP servers ask also has Codex ask about a forced removal.
func TestFullModeRefusesAForcedRemovalInItsOwnName(t *testing.T) {
	m := harness.Start(t)
	m.Write("kept", "")
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Play(model.Step{Command: "rm -rf kept"}, model.Step{Text: "Got {result}"})
	expect.Equal(t, "the file", m.Exists("kept"), true)
	timeline := strings.Join(s.Outline(), "\n")
	expect.Contains(t, "the timeline", timeline, "notice Codex runs such a command only with approval")
	expect.Lacks(t, "the timeline", timeline, "by user")
}
